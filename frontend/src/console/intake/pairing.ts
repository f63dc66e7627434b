/** Which files are two dates of the same ground, going by their names, folders and metadata. */

export interface Dated {
  path: string;
  /** From the metadata. */
  acquired: string | null;
}

export type Pair<File> = [before: File, after: File];

const alone = (pattern: string) => new RegExp(`(?<![\\p{L}\\p{N}])(?:${pattern})(?![\\p{L}\\p{N}])`, "giu");

// Letters and numbers count only as whole folders: in a file's name, they are more often the site's.
const BEFORE = alone("before|pre|(?<![^/])(?:a|t1|old)(?=/)");
const AFTER = alone("after|post|(?<![^/])(?:b|t2|new)(?=/)");
const DATE = /(?<!\d)(?:19|20)\d\d(?:[-_.]?(?:0[1-9]|1[0-2])(?:[-_.]?[0-3]\d(?:T\d{4,6}Z?)?)?)?(?!\d)/gi;

const stem = (path: string) => path.replace(/\.[^./]*$/, "");
const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const unmarked = (path: string) => stem(path).replace(BEFORE, "").replace(AFTER, "");
const undated = (path: string) => unmarked(path).replace(DATE, "");

/** What two files must have in common, from the surest evidence to the weakest. */
const LIKENESSES = [
  unmarked,
  // Before dates in file names, since the chips of a numbered set pass through 1900 to 2099.
  (path: string) => unmarked(path).replace(/.*\//, (folders) => folders.replace(DATE, "")),
  undated,
  (path: string) => unmarked(fileName(path)),
  (path: string) => undated(fileName(path)),
];

/** Negative for a file that is called before, and positive for one that is called after. */
function side({ path }: Dated): number {
  return Number(path.search(AFTER) >= 0) - Number(path.search(BEFORE) >= 0);
}

function dateInName({ path }: Dated): string {
  return (path.match(DATE) ?? []).join("").replace(/\D/g, "");
}

/** By the words before and after, then by the metadata, then by dates in the names. Zero if nothing tells. */
export function earlierFirst(one: Dated, other: Dated): number {
  const byMetadata =
    one.acquired && other.acquired ? Date.parse(one.acquired) - Date.parse(other.acquired) : 0;
  return side(one) - side(other) || byMetadata || dateInName(one).localeCompare(dateInName(other));
}

function pairsAmong<File extends Dated>(alike: File[]): Pair<File>[] {
  const marked = alike.filter(side);
  // A third file beside a before and an after is probably their mask.
  const dates = (marked.length === 2 ? marked : alike).toSorted(earlierFirst);
  return dates.flatMap((before, index) => {
    const after = dates[index + 1];
    if (index % 2 === 1 || !after) return [];
    const told = earlierFirst(before, after) !== 0 || (dates.length === 2 && side(before) === 0);
    return told && !isMaskOf(before, after) ? [[before, after] satisfies Pair<File>] : [];
  });
}

function isMaskOf(one: Dated, other: Dated): boolean {
  return one.path !== other.path && stem(one.path) === stem(other.path);
}

/** A series of dates pairs off in order, since an upload can be in only one scene. */
export function pairUp<File extends Dated>(files: File[]): Pair<File>[] {
  const pairs: Pair<File>[] = [];
  const left = new Set(files);
  for (const likeness of LIKENESSES) {
    const groups = new Map<string, File[]>();
    for (const file of left) {
      const key = words(likeness(file.path)).toLowerCase();
      groups.set(key, [...(groups.get(key) ?? []), file]);
    }
    for (const pair of [...groups.values()].flatMap(pairsAmong)) {
      pairs.push(pair);
      for (const file of pair) left.delete(file);
    }
  }
  return pairs;
}

function words(text: string): string {
  return text.match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? "";
}

/** The later file's name, or else its folder's, less any word for after. Masks are matched to it. */
export function pairName([, after]: Pair<Dated>): string {
  const names = stem(after.path)
    .split("/")
    .map((part) =>
      part
        .replace(AFTER, "")
        .replace(/([-_ .])[-_ .]+/g, "$1")
        .replace(/^[-_ .]|[-_ .]$/g, ""),
    );
  return names.findLast(Boolean) ?? fileName(after.path);
}
