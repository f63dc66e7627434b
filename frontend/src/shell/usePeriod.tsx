import { TextInput } from "@mantine/core";
import type { useFilters } from "./useFilters";

/** Two days among a list's filters. The period runs from the start of one to the end of the other, locally. */
export function usePeriod(filters: ReturnType<typeof useFilters>) {
  function startOf(name: string, daysLater: number) {
    const day = new Date(`${filters.text(name)}T00:00`);
    day.setDate(day.getDate() + daysLater);
    // A year that is still being typed is no filter yet.
    return day.getFullYear() >= 2000 && day.getFullYear() < 9999 ? day.toISOString() : undefined;
  }
  const fields = Object.entries({ from: "From", to: "To" }).map(([name, label]) => (
    <TextInput
      key={name}
      type="date"
      size="xs"
      aria-label={label}
      leftSection={label}
      leftSectionWidth={44}
      leftSectionProps={{ style: { fontSize: 12 } }}
      defaultValue={filters.text(name)}
      onChange={(event) => filters.set(name, event.target.value)}
    />
  ));
  return { period: { since: startOf("from", 0), until: startOf("to", 1) }, fields };
}
