#!/bin/sh
# Claude Code, after a gigabyte of streamed text. It notes how much memory its runner then holds.
if [ "$FLEET_MISSION_ID" ]; then
  text=$(printf '%01000d' 0)
  yes '{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"'"$text"'"}}}' | head -n 1000000
  ps -o rss= -p $PPID > memory.txt
fi
exec claude "$@"
