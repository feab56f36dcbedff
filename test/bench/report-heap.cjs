// Preloaded with --expose-gc. On SIGUSR2, writes the bytes that survive a collection to standard output.
process.on('SIGUSR2', () => {
  globalThis.gc();
  console.log(`heap ${process.memoryUsage().heapUsed}`);
});
