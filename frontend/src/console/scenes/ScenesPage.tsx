import { Badge, Group, Image, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Search } from "lucide-react";
import { api } from "@/api/client";
import type { Project, Scene } from "@/api/types";
import { useChange } from "@/api/useChange";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { hasRole } from "@/projects/roles";
import { Aside, Card } from "@/shell/Card";
import { ChangeButton } from "@/shell/ChangeButton";
import { Failure } from "@/shell/Failure";
import { IN_ROW, MAIN } from "@/shell/FormDialog";
import { Options } from "@/shell/Options";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { useFilters } from "@/shell/useFilters";
import { counted, day } from "@/shell/wording";
import { PageButton, PageLink, type Standing } from "../pages";
import { EvaluationCard } from "./EvaluationCard";
import { Registration } from "./Registration";

const ROLES: Record<Scene["role"], string> = { pool: "Pool", evaluation: "Evaluation", archived: "Archived" };
const STATES: Record<Scene["state"], string> = { ingesting: "Ingesting", ready: "Ready", failed: "Failed" };

export function ScenesPage({ project, status }: Standing) {
  const admin = hasRole(project, "admin");
  const filters = useFilters();
  const role = filters.choice("role", "Role", ROLES);
  const state = filters.choice("state", "State", STATES);
  const [name] = useDebouncedValue(filters.text("name")?.trim() || undefined, 200);
  const query = { name, role: role.value, state: state.value, limit: 20 };
  const pages = usePages([...projectKey(project.id), "scenes", query], (after) =>
    api.GET("/api/v1/projects/{project_id}/scenes", {
      params: { path: { project_id: project.id }, query: { ...query, after } },
    }),
  );
  const actions = (
    <>
      <TextInput
        aria-label="Find by name"
        placeholder="Find by name"
        size="xs"
        leftSection={<Search size={14} />}
        maxLength={200}
        value={filters.text("name") ?? ""}
        onChange={(event) => filters.set("name", event.target.value)}
      />
      {role.menu}
      {state.menu}
      <PageButton project={project} to="/label/scenes">
        Browse
      </PageButton>
      {admin && (
        <PageButton project={project} to="/scenes/add" look={MAIN}>
          Add scenes
        </PageButton>
      )}
    </>
  );
  return (
    <>
      <EvaluationCard project={project} status={status} />
      <Card title="Scenes" actions={actions}>
        <Paged pages={pages} empty={filters.active ? "No scene matches." : "There are no scenes yet."}>
          {(scenes) => (
            <Rows
              items={scenes}
              columns={{
                name: (scene) => <Name project={project} scene={scene} />,
                site: (scene) => scene.site,
                acquired: (scene) => scene.acquired_at && day(scene.acquired_at),
                pixels: ({ width, height }) =>
                  width && `${width.toLocaleString()} × ${height?.toLocaleString()}`,
                tiles: (scene) =>
                  scene.state === "ready" ? (
                    scene.tiles.toLocaleString()
                  ) : (
                    <Badge color={scene.state === "failed" ? "red" : undefined} miw="max-content">
                      {STATES[scene.state]}
                    </Badge>
                  ),
                ...(project.kind === "change" && {
                  shift: ({ registration }: Scene) =>
                    registration && <Registration registration={registration} />,
                }),
                role: (scene) => (
                  <>
                    {admin ? <RoleChoice project={project} scene={scene} /> : ROLES[scene.role]}
                    {scene.blocks.length > 0 && (
                      <Aside size="xs">{counted(scene.blocks.length, "block")} held out</Aside>
                    )}
                  </>
                ),
              }}
              actions={(scene) => <Actions project={project} scene={scene} />}
            />
          )}
        </Paged>
      </Card>
    </>
  );
}

interface Props {
  project: Project;
  scene: Scene;
}

function Name({ project, scene }: Props) {
  if (scene.thumbnail) {
    return (
      <Group gap="sm" wrap="nowrap">
        <Image src={scene.thumbnail} alt="" w={36} h={36} radius="sm" loading="lazy" />
        <PageLink project={project} to={`/label/scenes/${scene.id}`} miw={0}>
          {scene.name}
        </PageLink>
      </Group>
    );
  }
  return (
    <>
      {scene.name}
      {scene.error && (
        <Text size="sm" c="red">
          {scene.error}
        </Text>
      )}
    </>
  );
}

function move({ project, scene }: Props, role: Scene["role"]) {
  return api.PATCH("/api/v1/projects/{project_id}/scenes/{scene_id}", {
    params: { path: { project_id: project.id, scene_id: scene.id } },
    body: { role },
  });
}

function RoleChoice({ project, scene }: Props) {
  const change = useChange((role: Scene["role"]) => move({ project, scene }, role));
  return (
    <>
      <Options
        aria-label={`Role of ${scene.name}`}
        size="xs"
        w={120}
        of={ROLES}
        value={change.isPending ? change.variables : scene.role}
        onChange={change.mutate}
      />
      <Failure error={change.error} />
    </>
  );
}

function Actions({ project, scene }: Props) {
  const admin = hasRole(project, "admin");
  const params = { path: { project_id: project.id, job_id: scene.job_id } };
  return (
    <>
      {admin && scene.blocks.length > 0 && (
        <ChangeButton look={IN_ROW} request={() => move({ project, scene }, "pool")}>
          Return blocks
        </ChangeButton>
      )}
      {admin && scene.state === "failed" && (
        <ChangeButton
          look={IN_ROW}
          request={() => api.POST("/api/v1/projects/{project_id}/jobs/{job_id}/retry", { params })}
        >
          Retry
        </ChangeButton>
      )}
      {hasRole(project, "reviewer") && scene.state === "ready" && (
        <PageButton project={project} to={`/labels?scene=${scene.id}`} look={IN_ROW}>
          Labels
        </PageButton>
      )}
    </>
  );
}
