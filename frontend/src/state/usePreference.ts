import { useLocalStorage } from "@mantine/hooks";

/** A choice that this browser remembers. Tabs do not follow each other's, since both may be in use. */
export function usePreference<T>(name: string, defaultValue: T) {
  const key = `tilewise:preference:${name}`;
  return useLocalStorage<T>({ key, defaultValue, getInitialValueInEffect: false, sync: false });
}
