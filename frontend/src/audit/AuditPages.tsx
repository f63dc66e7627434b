import { Text, TextInput } from "@mantine/core";
import { api } from "@/api/client";
import type { AuditEntry, Project } from "@/api/types";
import { usePages } from "@/api/usePages";
import { Card } from "@/shell/Card";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { Shell } from "@/shell/Shell";
import { useFilters } from "@/shell/useFilters";
import { usePeriod } from "@/shell/usePeriod";
import { moment, sentenceCase } from "@/shell/wording";
import { ACTIONS } from "./wording";

export function ServiceAuditPage() {
  return (
    <Shell title="Audit log">
      <ProjectAuditPage />
    </Shell>
  );
}

/** With no project, the whole service's. */
export function ProjectAuditPage({ project }: { project?: Project }) {
  const filters = useFilters();
  const action = filters.choice("action", "Action", ACTIONS);
  const { period, fields } = usePeriod(filters);
  const query = {
    ...period,
    action: action.value,
    user: filters.text("user")?.trim() || undefined,
    limit: 25,
  };
  const pages = usePages(["audit", project?.id, query], (after) =>
    project
      ? api.GET("/api/v1/projects/{project_id}/audit", {
          params: { path: { project_id: project.id }, query: { ...query, after } },
        })
      : api.GET("/api/v1/audit", { params: { query: { ...query, after } } }),
  );
  const actions = (
    <>
      <TextInput
        size="xs"
        aria-label="User"
        placeholder="Any user"
        defaultValue={filters.text("user")}
        onChange={(event) => filters.set("user", event.target.value)}
      />
      {action.menu}
      {fields}
    </>
  );
  return (
    <Card title="Audit log" actions={actions}>
      <Paged pages={pages} empty="No entry matches.">
        {(entries) => (
          <Rows
            items={entries}
            columns={{
              when: ({ created_at }) => (
                <Text inherit textWrap="nowrap">
                  {moment(created_at)}
                </Text>
              ),
              who: ({ user_name }) => user_name ?? "On the server",
              ...(project ? {} : { project: ({ project_name }: AuditEntry) => project_name }),
              what: ({ action, subject }) => [ACTIONS[action], subject].filter(Boolean).join(" · "),
              values: (entry) => <Values entry={entry} />,
            }}
          />
        )}
      </Paged>
    </Card>
  );
}

function Values({ entry: { old, new: now } }: { entry: AuditEntry }) {
  return Object.keys({ ...old, ...now }).map((name) => {
    const sides = [old[name] ?? undefined, now[name]].filter((value) => value !== undefined);
    const text = `${sentenceCase(name)}: ${sides.map(spell).join(" → ")}`;
    return (
      <Text key={name} inherit lineClamp={3} title={text} style={{ overflowWrap: "anywhere" }}>
        {text}
      </Text>
    );
  });
}

function spell(value: unknown): string {
  if (value === null || value === "") return "none";
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
