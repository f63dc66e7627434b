import { Button, TextInput } from "@mantine/core";
import { api, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { usePages } from "@/api/usePages";
import { projectKey } from "@/projects/queries";
import { Aside, Card, Figures } from "@/shell/Card";
import { ChangeButton } from "@/shell/ChangeButton";
import { Failure } from "@/shell/Failure";
import { type Fields, Form } from "@/shell/Form";
import { IN_ROW } from "@/shell/FormDialog";
import { Options } from "@/shell/Options";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { Columns, PageButton, PageLink, type Standing } from "../pages";
import { FileDrop } from "../uploads/FileDrop";
import { useUploads } from "../uploads/Uploads";
import { AREA_KINDS, type AreaKind, WHAT_AREAS_DO } from "./wording";

export function AreasPage({ project, status: { tiles } }: Standing) {
  const pages = usePages([...projectKey(project.id), "areas"], (after) =>
    api.GET("/api/v1/projects/{project_id}/areas", {
      params: { path: { project_id: project.id }, query: { after, limit: 20 } },
    }),
  );
  const remove = (id: number) => () =>
    api.DELETE("/api/v1/projects/{project_id}/areas/{area_id}", {
      params: { path: { project_id: project.id, area_id: id } },
    });
  const draw = (
    <PageButton project={project} to="/label/scenes">
      Draw on a scene
    </PageButton>
  );
  return (
    <Columns side={<FromFile project={project} />}>
      <Card title="Areas" actions={draw}>
        <Aside>{WHAT_AREAS_DO}</Aside>
        <Figures
          of={{
            "Pool tiles": tiles.pool,
            "Evaluation tiles": tiles.evaluation,
            "Tiles outside": tiles.outside,
          }}
        />
        <Paged pages={pages} empty="There are no areas, so all of every scene is used.">
          {(areas) => (
            <Rows
              items={areas}
              columns={{
                name: ({ name }) => name,
                kind: ({ kind }) => AREA_KINDS[kind],
                "holds for": ({ scene_id }) =>
                  scene_id ? (
                    <PageLink project={project} to={`/label/scenes/${scene_id}`}>
                      One scene
                    </PageLink>
                  ) : (
                    "Every georeferenced scene"
                  ),
              }}
              actions={({ id }) => (
                <ChangeButton look={IN_ROW} request={remove(id)}>
                  Remove
                </ChangeButton>
              )}
            />
          )}
        </Paged>
      </Card>
    </Columns>
  );
}

function FromFile({ project }: { project: Project }) {
  const { uploads, sending, arrived } = useUploads(project, "areas");
  const clear = () => uploads.remove(({ uploadId }) => uploadId !== undefined);
  const add = useChange((fields: Fields) =>
    api.POST("/api/v1/projects/{project_id}/areas/imports", {
      ...inProject(project.id),
      body: {
        uploads: arrived.map(({ id }) => id),
        kind: fields.text("kind") as AreaKind,
        name_field: fields.text("name_field") || null,
        crs: fields.text("crs") || null,
      },
    }),
  );
  return (
    <Card title="From a file">
      <FileDrop uploads={uploads}>Drop a GeoJSON, a GeoPackage, or a Shapefile's parts.</FileDrop>
      {arrived.length > 0 && (
        <Aside>
          {arrived.map(({ path }) => path).join(", ")}{" "}
          <Button {...IN_ROW} onClick={clear}>
            Clear
          </Button>
        </Aside>
      )}
      <Form onSubmit={(fields) => add.mutate(fields, { onSuccess: clear })}>
        <Options name="kind" label="Each is" of={AREA_KINDS} />
        <TextInput name="name_field" label="Field that names them" placeholder="name" />
        <TextInput name="crs" label="CRS" placeholder="As the file says" />
        <Failure error={add.error} />
        <Button type="submit" loading={add.isPending} disabled={sending || arrived.length === 0}>
          Add the areas
        </Button>
      </Form>
    </Card>
  );
}
