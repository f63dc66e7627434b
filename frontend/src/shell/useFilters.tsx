import { useSearchParams } from "wouter";
import { Options } from "./Options";

/** A list's filters. They are kept in the address, so that a view can be linked to and reloaded. */
export function useFilters() {
  const [params, setParams] = useSearchParams();

  function set(name: string, value: string | number | null) {
    const changed = new URLSearchParams(params);
    if (value) changed.set(name, String(value));
    else changed.delete(name);
    setParams(changed, { replace: true });
  }

  /** The filter's value, unless it is not among the options, and the menu that sets it. */
  function choice<Value extends string>(name: string, label: string, of: Partial<Record<Value, string>>) {
    const value = (Object.keys(of) as Value[]).find((option) => option === params.get(name));
    const menu = (
      <Options<string>
        aria-label={label}
        size="xs"
        maw={200}
        of={{ "": `Any ${label.toLowerCase()}`, ...of }}
        value={value ?? ""}
        onChange={(chosen) => set(name, chosen)}
      />
    );
    return { value, menu };
  }

  return {
    active: params.size > 0,
    text: (name: string) => params.get(name) ?? undefined,
    id: (name: string) => Number(params.get(name)) || undefined,
    choice,
    set,
  };
}
