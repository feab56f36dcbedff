export const epochSeconds = (date: Date) => Math.ceil(date.getTime() / 1000);

/** When made-up logins expire. */
export const farFuture = new Date('2100-01-01');
