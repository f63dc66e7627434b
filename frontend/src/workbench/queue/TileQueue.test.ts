import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ApiError } from "@/api/ApiError";
import type { Edit, Lease, Queue, Receipt } from "@/api/types";
import { Outbox, type Submission } from "@/outbox/Outbox";
import { StoredRecords } from "@/state/StoredRecords";
import { editOf, leaseOf, queueOf, receiptWith } from "@/testing/examples";
import { memoryStorage } from "@/testing/memoryStorage";
import { TileQueue } from "./TileQueue";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const wait = (milliseconds = 0) => vi.advanceTimersByTimeAsync(milliseconds);

/** A workbench whose labels stay on their way until the test acknowledges them. */
async function open(first: Queue, storage = memoryStorage()) {
  const leases = {
    take: vi.fn(async () => first),
    renew: vi.fn(async () => {}),
    release: vi.fn(async () => {}),
  };
  const inFlight: { resolve(receipt: Receipt): void; reject(error: Error): void }[] = [];
  const send = () => new Promise<Receipt>((resolve, reject) => inFlight.push({ resolve, reject }));
  const outbox = new Outbox(new StoredRecords("outbox", storage), send);
  const queue = new TileQueue(
    { id: 1, classes: ["aircraft"] },
    leases,
    outbox,
    new StoredRecords("draft", storage),
  );
  outbox.start();
  queue.start();
  await wait();
  const current = () => queue.state.current as Lease;
  return {
    ...{ queue, leases, outbox, storage, current },
    shown: () => queue.state.current?.tile.id,
    submit: (...edits: Edit[]) => queue.answer(current(), { answer: "outlined", edits }),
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
  expect(shown()).toBe(3);
  await acknowledge(queueOf(two, three, four));
  expect(shown()).toBe(3);
  expect(queue.upcoming).toEqual([four]);
  await queue.refresh(); // a late reply that still lists tiles 1 and 2
  expect(queue.upcoming).toEqual([]);
});

test("a recalled tile is replaced if untouched, and a key meant for it does not answer the next", async () => {
  const { submit, shown, acknowledge, outbox } = await open(queueOf(one, two));
  submit();
  await acknowledge(queueOf(three, four));
  submit();
  expect([shown(), outbox.unsent]).toEqual([3, []]);
  await wait(1000);
  submit();
  expect(shown()).toBe(4);
});

test("a tile that was begun stays, and shows the objects just stored next to it", async () => {
  const { submit, shown, acknowledge, queue, current } = await open(queueOf(one, two));
  submit(editOf("jet"));
  queue.noteInput();
  await acknowledge(queueOf(three));
  expect(shown()).toBe(2);
  expect(queue.objectsOf(current())).toMatchObject([{ id: "jet", revision: 1 }]);
});

test("objects on their way show in the same scene only, and never hide a newer revision", async () => {
  const { submit, queue } = await open(queueOf(one, two));
  submit(editOf("jet"));
  const newer = { id: "jet", revision: 2, class_name: "aircraft", outline: [] };
  expect(queue.objectsOf(two)).toMatchObject([{ id: "jet", revision: 1 }]);
  expect(queue.objectsOf(leaseOf(9, { sceneId: 2 }))).toEqual([]);
  expect(queue.objectsOf(leaseOf(9, { objects: [newer] }))).toEqual([newer]);
});

test("an empty queue is polled until it has a tile, and no longer", async () => {
  const { leases, shown } = await open(queueOf());
  leases.take.mockRejectedValueOnce(new TypeError("Failed to fetch")).mockResolvedValue(queueOf(one));
  await wait(60_000);
  expect(shown()).toBe(1);
  expect(leases.take).toHaveBeenCalledTimes(3);
});

test("a drawing comes back after a reload, on the revision it began from", async () => {
  const before = await open(queueOf(one, two));
  const drawing = { edits: [editOf("jet")], corners: [] };
  before.queue.keepDrawing(one, drawing);
  before.queue.stop();
  expect(before.leases.release).not.toHaveBeenCalled();

  const after = await open(queueOf(two, leaseOf(1, { revision: 1 })), before.storage);
  expect(after.queue.drawingOf(after.current())).toEqual(drawing);
  after.submit(...drawing.edits);
  expect(after.outbox.unsent[0]?.label).toMatchObject({ tile_id: 1, based_on: 0 });
  await after.acknowledge(queueOf(two));
  after.queue.stop();
  expect(after.leases.release).toHaveBeenCalledOnce();
});

test("a refused label opens again as a drawing, and the interrupted tile follows it", async () => {
  const { submit, shown, acknowledge, queue, outbox, current } = await open(queueOf(one, two, three));
  submit(editOf("jet"));
  queue.keepDrawing(two, { edits: [editOf("glider")], corners: [] });
  await acknowledge(new ApiError(422, "No."));
  queue.reopen(outbox.refused[0] as Submission);
  expect([shown(), queue.drawingOf(current()).edits]).toEqual([1, [editOf("jet")]]);
  submit();
  expect([shown(), queue.drawingOf(current()).edits]).toEqual([2, [editOf("glider")]]);
});

test("the tile stays when the browser cannot store its label", async () => {
  const { submit, shown, storage } = await open(queueOf(one, two));
  storage.setItem = () => {
    throw new DOMException("full", "QuotaExceededError");
  };
  expect(submit).toThrow("full");
  expect(shown()).toBe(1);
});

test("only input renews a lease, and a break does not count as time on the tile", async () => {
  const { queue, leases, submit, outbox } = await open(queueOf(one));
  await wait(600_000);
  expect(leases.renew).not.toHaveBeenCalled();
  queue.noteInput();
  await wait(2000);
  queue.noteInput();
  expect(leases.renew).toHaveBeenCalledOnce();
  submit();
  expect(outbox.unsent[0]?.label.seconds).toBe(32);
});
