import { useSyncExternalStore } from "react";

/** Immutable state that lives outside React, so that its rules can be tested without a page. */
export class Store<State extends object> {
  private readonly listeners = new Set<() => void>();

  constructor(private snapshot: State) {}

  get state(): State {
    return this.snapshot;
  }

  subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  protected update(changes: Partial<State>): void {
    this.snapshot = { ...this.snapshot, ...changes };
    for (const listener of [...this.listeners]) listener();
  }
}

export function useStore<State extends object>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, () => store.state);
}
