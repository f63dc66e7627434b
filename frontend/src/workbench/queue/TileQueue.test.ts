import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "@/api/ApiError";
import type { Queue, Receipt } from "@/api/types";
import { Outbox, type Submission } from "@/outbox/Outbox";
import { StoredRecords } from "@/state/StoredRecords";
import { editOf, leaseOf, queueOf, receiptWith } from "@/testing/examples";
import { memoryStorage } from "@/testing/memoryStorage";
import type { Edit, Lease } from "../types";
import { Desk } from "./Desk";
import { Stopwatch } from "./Stopwatch";
import { TileQueue } from "./TileQueue";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const wait = (milliseconds = 0) => vi.advanceTimersByTimeAsync(milliseconds);

/** A workbench whose labels stay on their way until the test acknowledges them. */
async function open(first: Queue, storage = memoryStorage(), pageSize = 1, reviewing = false) {
  const leases = {
    take: vi.fn(async () => first),
    renew: vi.fn(async () => ({ held: true })),
    release: vi.fn(async () => {}),
  };
  const inFlight: { resolve(receipt: Receipt): void; reject(error: Error): void }[] = [];
  const send = () => new Promise<Receipt>((resolve, reject) => inFlight.push({ resolve, reject }));
  const outbox = new Outbox(new StoredRecords("outbox", storage), send);
  const desk = new Desk({ id: 1, classes: ["aircraft"] }, outbox, "user", storage, reviewing);
  const queue = new TileQueue(desk, leases);
  outbox.start();
  queue.start();
  queue.open(pageSize);
  await wait();
  const current = () => queue.state.shown[0] as Lease;
  return {
    ...{ queue, desk, leases, outbox, storage, current },
    shown: () => queue.state.shown.map(({ tile }) => tile.id),
    submit(...edits: Edit[]) {
      for (const lease of queue.state.shown) desk.submit(lease, { answer: "outlined", edits }, 1);
      queue.moveOn();
    },
    async acknowledge(outcome: Queue | Error) {
      if (outcome instanceof Error) inFlight.shift()?.reject(outcome);
      else inFlight.shift()?.resolve(receiptWith(outcome));
      await wait();
    },
  };
}

const [one, two, three, four] = [leaseOf(1), leaseOf(2), leaseOf(3), leaseOf(4)];

test("the next tile is shown before the server answers, and answered tiles never return", async () => {
  const { submit, shown, acknowledge, queue } = await open(queueOf(one, two, three));
  submit();
  submit();
  expect(shown()).toEqual([3]);
  await acknowledge(queueOf(two, three, four));
  expect(shown()).toEqual([3]);
  expect(queue.upcoming).toEqual([four]);
  await queue.refresh(); // a late reply that still lists tiles 1 and 2
  expect(queue.upcoming).toEqual([]);
});

test("a recalled tile is replaced if untouched, and says so for as long as a key may be on its way", async () => {
  const { submit, shown, acknowledge, queue } = await open(queueOf(one, two));
  submit();
  await acknowledge(queueOf(three, four));
  expect([shown(), queue.state.justReplaced]).toEqual([[3], true]);
  await wait(1000);
  expect(queue.state.justReplaced).toBe(false);
});

test("a tile that was begun stays, and shows the objects just stored next to it", async () => {
  const { submit, shown, acknowledge, queue, desk, current } = await open(queueOf(one, two));
  submit(editOf("jet"));
  queue.noteInput();
  await acknowledge(queueOf(three));
  expect(shown()).toEqual([2]);
  expect(desk.objectsOf(current())).toMatchObject([{ id: "jet", revision: 1 }]);
});

test("objects on their way show in the same scene only, and never hide a newer revision", async () => {
  const { submit, desk } = await open(queueOf(one, two));
  submit(editOf("jet"));
  const newer = { id: "jet", revision: 2, class_name: "aircraft", outline: [], is_box: false };
  expect(desk.objectsOf(two)).toMatchObject([{ id: "jet", revision: 1 }]);
  expect(desk.objectsOf(leaseOf(9, { sceneId: 2 }))).toEqual([]);
  expect(desk.objectsOf(leaseOf(9, { objects: [newer] }))).toEqual([newer]);
});

test("an empty queue is polled until it has a tile, and no longer", async () => {
  const { leases, shown } = await open(queueOf());
  leases.take.mockRejectedValueOnce(new TypeError("Failed to fetch")).mockResolvedValue(queueOf(one));
  await wait(60_000);
  expect(shown()).toEqual([1]);
  expect(leases.take).toHaveBeenCalledTimes(3);
});

test("a drawing comes back after a reload, on the revision it began from", async () => {
  const before = await open(queueOf(one, two));
  const drawing = { edits: [editOf("jet")], corners: [] };
  before.desk.keep({ view: one, drawing, seconds: 0 });
  before.queue.stop();
  expect(before.leases.release).not.toHaveBeenCalled();

  const after = await open(queueOf(two, leaseOf(1, { revision: 1 })), before.storage);
  expect(after.desk.draftOf(after.current())?.drawing).toEqual(drawing);
  after.submit(...drawing.edits);
  expect(after.outbox.unsent[0]?.label).toMatchObject({ tile_id: 1, based_on: 0 });
  await after.acknowledge(queueOf(two));
  after.queue.stop();
  expect(after.leases.release).toHaveBeenCalledOnce();
});

test("a refused label becomes a draft again", async () => {
  const { submit, acknowledge, desk, outbox } = await open(queueOf(one, two));
  submit(editOf("jet"));
  await acknowledge(new ApiError(422, "No."));
  desk.reopen(outbox.refused[0] as Submission);
  expect([desk.draftOf(one)?.drawing?.edits, outbox.refused]).toEqual([[editOf("jet")], []]);
});

test("a tile whose label is on its way opens as the server will have it", async () => {
  const { submit, desk } = await open(queueOf(one, two));
  submit(editOf("jet"));
  expect(desk.foresee(1)).toMatchObject({
    tile: { revision: 1 },
    label: { answer: "outlined" },
    objects: [{ id: "jet", revision: 1 }],
  });
  expect(desk.foresee(2)).toBeUndefined();
});

test("a correction keeps its place on the way back", async () => {
  const { desk } = await open(queueOf());
  for (const page of [[1], [2, 3], [1], [3, 4]]) desk.extendTrail(page);
  expect(desk.trail).toEqual([[1], [2, 3], [4]]);
});

test("a page never grows, and the next is asked for after its last label", async () => {
  const { submit, shown, acknowledge, queue, leases } = await open(queueOf(one, two), memoryStorage(), 3);
  leases.take.mockResolvedValue(queueOf(one, two, three));
  await queue.refresh();
  expect(shown()).toEqual([1, 2]);
  leases.take.mockClear();
  submit();
  await acknowledge(queueOf(four));
  expect(leases.take).not.toHaveBeenCalled();
  await acknowledge(queueOf(four));
  expect(leases.take).toHaveBeenCalledExactlyOnceWith(6, 3);
});

test("the tile stays when the browser cannot store its label", async () => {
  const { submit, shown, storage } = await open(queueOf(one, two));
  storage.setItem = () => {
    throw new DOMException("full", "QuotaExceededError");
  };
  expect(submit).toThrow("full");
  expect(shown()).toEqual([1]);
});

test("only input renews a lease", async () => {
  const { queue, leases } = await open(queueOf(one));
  await wait(600_000);
  expect(leases.renew).not.toHaveBeenCalled();
  queue.noteInput();
  await wait(2000);
  queue.noteInput();
  expect(leases.renew).toHaveBeenCalledOnce();
});

test("a lease that ended during a break is taken again at the next input", async () => {
  const { queue, leases, current } = await open(queueOf(one));
  await wait(600_000);
  leases.renew.mockResolvedValue({ held: false });
  leases.take.mockResolvedValue(queueOf({ ...one, id: 999 }));
  queue.noteInput();
  await wait();
  expect(current().id).toBe(999);
});

test("a break does not count as time on the tile", async () => {
  const stopwatch = new Stopwatch();
  for (const pause of [600_000, 2000]) {
    await wait(pause);
    stopwatch.tick();
  }
  expect(stopwatch.seconds).toBe(32);
});

test("a second opinion neither shows the objects on their way, nor lends its own", async () => {
  const blind: Lease = { ...two, purpose: "second_opinion" };
  const { submit, desk } = await open(queueOf(one, blind, three));
  submit(editOf("jet"));
  submit(editOf("opinion"));
  expect(desk.objectsOf(blind)).toEqual([]);
  expect(desk.objectsOf(three)).toMatchObject([{ id: "jet" }]);
});

test("a reviewed tile returns under a new lease, but not in a late reply", async () => {
  const lease: Lease = {
    ...one,
    purpose: "review",
    case: { cause: "conflict", user_name: "a", rival: null },
  };
  const { submit, shown, acknowledge, queue, leases } = await open(queueOf(lease), memoryStorage(), 1, true);
  submit();
  await acknowledge(queueOf(lease));
  expect(shown()).toEqual([]);
  leases.take.mockResolvedValue(queueOf({ ...lease, id: 999 }));
  await queue.refresh();
  expect(shown()).toEqual([1]);
});
