/** The first few of a list, and how many more it has. */
export const some = (items: string[], most = 6): string =>
  items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
