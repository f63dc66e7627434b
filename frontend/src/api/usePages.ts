import { hashKey, keepPreviousData, type QueryKey, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { bodyOf, type Reply } from "./client";

export interface Pages<Item> {
  items: Item[] | undefined;
  error: Error | null;
  /** Each is missing at its end of the list. */
  previous?(): void;
  next?(): void;
}

/** A list that pages by key. Only the page on screen is fetched, and a new `key` starts from the first. */
export function usePages<Item>(
  key: QueryKey,
  request: (after: number | undefined) => Reply<{ items: Item[]; next: number | null }>,
  refetchInterval: number | false = 3000,
): Pages<Item> {
  const list = hashKey(key);
  const [place, setPlace] = useState({ list, trail: [] as number[] });
  if (place.list !== list) setPlace({ list, trail: [] });
  const trail = place.list === list ? place.trail : [];
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [...key, { after: trail.at(-1) }],
    queryFn: () => bodyOf(request(trail.at(-1))),
    placeholderData: keepPreviousData,
    refetchInterval,
  });
  const go = (to: number[]) => () => isPlaceholderData || setPlace({ list, trail: to });
  return {
    items: data?.items,
    error,
    previous: trail.length > 0 ? go(trail.slice(0, -1)) : undefined,
    next: data?.next ? go([...trail, data.next]) : undefined,
  };
}

/** The same, for a list that is already here. */
export function useSlices<Item>(items: Item[], size: number): Pages<Item> {
  const [wanted, setWanted] = useState(0);
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = Math.min(wanted, last);
  return {
    items: items.slice(page * size, (page + 1) * size),
    error: null,
    previous: page > 0 ? () => setWanted(page - 1) : undefined,
    next: page < last ? () => setWanted(page + 1) : undefined,
  };
}
