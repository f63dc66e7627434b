/** How numbers, times and names are put into words. */

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function score(value: number | null): string {
  return value === null ? "unknown" : value.toFixed(2);
}

export function moment(timestamp: string): string {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** "no_data" becomes "No data". */
export function sentenceCase(identifier: string): string {
  return identifier.charAt(0).toUpperCase() + identifier.slice(1).replaceAll("_", " ");
}
