import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "@/api/ApiError";
import { StoredRecords } from "@/state/StoredRecords";
import { editOf, leaseOf, receiptWith } from "@/testing/examples";
import { memoryStorage } from "@/testing/memoryStorage";
import type { Edit } from "@/workbench/types";
import { Outbox, type Submission } from "./Outbox";

let storage: Storage;
let failures: Map<string, Error>;
let sent: string[];

beforeEach(() => {
  vi.useFakeTimers();
  [storage, failures, sent] = [memoryStorage(), new Map(), []];
});
afterEach(() => void vi.useRealTimers());

function openOutbox(user = 1): Outbox {
  const outbox = new Outbox(new StoredRecords<Submission>(`outbox:${user}`, storage), async ({ label }) => {
    sent.push(label.id);
    if (failures.has(label.id)) throw failures.get(label.id);
    return receiptWith(null);
  });
  outbox.start();
  return outbox;
}

/** Labels whose ids begin alike are of the same tile. */
function submission(id: string, ...edits: Edit[]) {
  return {
    projectId: 1,
    view: leaseOf(1),
    label: { id, tile_id: id.charCodeAt(0), based_on: 0, proposals: 0, answer: "outlined" as const, edits },
  };
}

const aWhile = () => vi.advanceTimersByTimeAsync(30_000);

test("labels are stored at once, sent in order, and forgotten when acknowledged", async () => {
  const outbox = openOutbox();
  for (const id of ["z", "a", "m"]) outbox.add(submission(id));
  expect(storage.length).toBe(3);
  await aWhile();
  expect(sent).toEqual(["z", "a", "m"]);
  expect(storage.length).toBe(0);
});

test.each([
  ["a network drop", new TypeError("Failed to fetch")],
  ["a restarting server", new ApiError(502, "Bad gateway")],
  ["an expired sign-in", new ApiError(401, "Sign in.")],
  ["throttling", new ApiError(429, "Wait.")],
])("a label is sent again with the same id through %s", async (_, failure) => {
  failures.set("a", failure);
  const outbox = openOutbox();
  outbox.add(submission("a"));
  await aWhile();
  expect(outbox.state.trouble).not.toBeNull();
  failures.clear();
  await aWhile();
  expect(new Set(sent)).toEqual(new Set(["a"]));
  expect(outbox.state).toEqual({ submissions: [], trouble: null });
});

test("what a closed page left is sent by the next, and only for the same user", async () => {
  const closed = openOutbox(1);
  closed.stop();
  closed.add(submission("a"));
  storage.setItem("tilewise:outbox:1:damaged", "{");
  openOutbox(12);
  await aWhile();
  expect(sent).toEqual([]);
  openOutbox(1);
  await aWhile();
  expect(sent).toEqual(["a"]);
});

test("a refused label is kept with the reason, holds nothing up, and is sent again only when asked", async () => {
  failures.set("a", new ApiError(422, "This project has no class ship."));
  const outbox = openOutbox();
  outbox.add(submission("a"));
  outbox.add(submission("b"));
  await aWhile();
  expect(sent).toEqual(["a", "b"]);
  const [refused] = openOutbox().refused;
  expect(refused?.refusal).toBe("This project has no class ship.");

  failures.clear();
  outbox.add(refused as Submission);
  await aWhile();
  expect(storage.length).toBe(0);
});

test("a label that keeps failing holds back only its corrections and later edits of its objects", async () => {
  failures.set("draws", new ApiError(500, "Something went wrong."));
  const outbox = openOutbox();
  outbox.add(submission("draws", editOf("jet")));
  outbox.add(submission("reshapes", editOf("jet", 1)));
  outbox.add(submission("draws again"));
  outbox.add(submission("unrelated", editOf("glider")));
  await aWhile();
  expect(new Set(sent)).toEqual(new Set(["draws", "unrelated"]));
  failures.clear();
  await aWhile();
  expect(sent.slice(-3)).toEqual(["draws", "reshapes", "draws again"]);
});
