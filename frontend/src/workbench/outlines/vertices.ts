/** Finding and moving an outline's vertices. Results may cross themselves until they are repaired. */
import { closestOnSegment, distance } from "ol/coordinate";
import type { Outline, Point } from "@/api/types";

export interface VertexAddress {
  polygon: number;
  ring: number;
  index: number;
}

export interface Handle extends VertexAddress {
  point: Point;
  /** False for a place on an edge, where a vertex would be inserted before `index`. */
  exists: boolean;
}

/** The nearest vertex within reach, or else the nearest place on an edge. */
export function handleNear(outline: Outline, point: Point, reach: number): Handle | undefined {
  const vertices: Handle[] = [];
  const onEdges: Handle[] = [];
  outline.forEach((rings, polygon) => {
    rings.forEach((closed, ring) => {
      closed.slice(0, -1).forEach((vertex, index) => {
        const foot = closestOnSegment(point, closed.slice(index, index + 2)) as Point;
        vertices.push({ polygon, ring, index, point: vertex, exists: true });
        onEdges.push({ polygon, ring, index: index + 1, point: foot, exists: false });
      });
    });
  });
  const away = (handle: Handle) => distance(handle.point, point);
  const nearest = (handles: Handle[]) =>
    handles.filter((handle) => away(handle) <= reach).sort((a, b) => away(a) - away(b))[0];
  return nearest(vertices) ?? nearest(onEdges);
}

export function dragHandle(outline: Outline, handle: Handle, to: Point): Outline {
  return rewriteRing(outline, handle, (open) => open.toSpliced(handle.index, handle.exists ? 1 : 0, to));
}

/** A triangle keeps its corners: removing one would delete the object by surprise. */
export function removeVertex(outline: Outline, vertex: VertexAddress): Outline {
  return rewriteRing(outline, vertex, (open) => (open.length > 3 ? open.toSpliced(vertex.index, 1) : open));
}

function rewriteRing(outline: Outline, at: VertexAddress, rewrite: (open: Point[]) => Point[]): Outline {
  const rings = outline[at.polygon] ?? [];
  const open = rewrite(rings[at.ring]?.slice(0, -1) ?? []);
  return outline.with(at.polygon, rings.with(at.ring, [...open, ...open.slice(0, 1)]));
}
