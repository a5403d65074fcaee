// exit: 7
// An error in an uncaughtException listener is fatal, and skips the exit event.
process.on('exit', () => console.log('WRONG: exit'));
process.on('uncaughtException', (error) => {
  console.log(error.code);
  throw error;
});
Promise.reject('no error');
