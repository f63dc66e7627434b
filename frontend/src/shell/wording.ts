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

const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

/** In UTC, so that everyone reads the day that an image's metadata gives. */
export function day(timestamp: string): string {
  return DAYS.format(new Date(timestamp));
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** In the largest unit that is not more than the value. Units are given with their sizes, smallest first. */
function measure(value: number, units: Record<string, number>, digits: number): string {
  const choices = Object.entries(units);
  const [unit, size] = choices.findLast(([, size], index) => size <= value || index === 0) ?? ["", 1];
  const amount = value / size;
  return `${amount.toLocaleString(undefined, { maximumFractionDigits: amount < 10 ? digits : 0 })} ${unit}`;
}

export function fileSize(bytes: number): string {
  return measure(bytes, { B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12 }, 1);
}

export function duration(seconds: number): string {
  return measure(seconds, { s: 1, min: 60, h: 3600 }, 1);
}

export function distance(metres: number): string {
  return measure(metres, { m: 1, km: 1000 }, 2);
}
