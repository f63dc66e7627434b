/** Small values in the API's shapes, for unit tests. */
import type { Queue, Receipt, SceneObject } from "@/api/types";
import { rectangle } from "@/workbench/outlines/geometry";
import type { Edit, Lease } from "@/workbench/types";

export function leaseOf(
  tileId: number,
  { sceneId = 1, revision = 0, objects = [] as SceneObject[] } = {},
): Lease {
  return {
    id: 100 + tileId,
    reason: "It covers new ground.",
    expires_at: "2030-01-01T00:00:00Z",
    purpose: "label",
    tile: {
      id: tileId,
      scene_id: sceneId,
      x: 0,
      y: 0,
      width: 64,
      height: 64,
      role: "pool",
      state: "unlabelled",
      revision,
    },
    scene: {
      id: sceneId,
      name: "airfield",
      width: 256,
      height: 256,
      metres_per_pixel: 1,
      levels: 1,
      images: [],
      crops: [],
      dates: [],
      lonlat: null,
    },
    objects,
    proposals: [],
    label: null,
  };
}

export function queueOf(...leases: Lease[]): Queue {
  return { leases, round: null, waiting: null };
}

export function receiptWith(queue: Queue | null): Receipt {
  return { label: {} as Receipt["label"], queue };
}

export function editOf(objectId: string, basedOn = 0): Edit {
  const outline = rectangle({ x: 60, y: 0, width: 10, height: 10 });
  return {
    object_id: objectId,
    based_on: basedOn,
    class_name: "aircraft",
    outline,
    is_box: false,
    origin: "drawn",
  };
}
