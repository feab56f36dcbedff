@echo off
setlocal
set ELECTRON_RUN_AS_NODE=1
"%FLEET_EDITOR_NODE%" "%~dp0..\..\dist\fleet.js" %*
