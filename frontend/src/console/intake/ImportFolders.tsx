import { Checkbox, Stack, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, bodyOf, inProject } from "@/api/client";
import type { components } from "@/api/schema";
import type { Project } from "@/api/types";
import { projectKey } from "@/projects/queries";
import { Aside, Card } from "@/shell/Card";
import { ChangeButton } from "@/shell/ChangeButton";
import type { Fields } from "@/shell/Form";
import { FormDialog, IN_ROW } from "@/shell/FormDialog";
import { Rows } from "@/shell/Rows";
import { moment } from "@/shell/wording";
import { BAND_NUMBERS, bandsIn } from "./SceneDetails";

type Folder = components["schemas"]["FolderOut"];

const POLL_MS = 2000;

/** Shown only on a server that has import folders. */
export function ImportFolders({ project }: { project: Project }) {
  const here = inProject(project.id);
  const { data } = useQuery({
    queryKey: [...projectKey(project.id), "folders"],
    queryFn: () => bodyOf(api.GET("/api/v1/projects/{project_id}/folders", here)),
    refetchInterval: ({ state }) =>
      state.data?.folders.some(({ watch, looking }) => watch || looking) && POLL_MS,
  });
  if (!data || data.allowed.length + data.folders.length === 0) return null;

  function start(fields: Fields) {
    const bands = bandsIn(fields.text("bands"));
    return api.POST("/api/v1/projects/{project_id}/folders", {
      ...here,
      body: {
        path: fields.text("path"),
        watch: fields.checked("watch"),
        dry_run: false,
        options: { role: "pool", crs: fields.text("crs").trim() || null, bands: bands ? [bands] : [] },
      },
    });
  }

  const dialog = (
    <FormDialog opener="Import a folder" title="A folder on the server" confirm="Import" request={start}>
      <TextInput
        name="path"
        label="Folder"
        description={`In ${data.allowed.join(" or ")}. Its files are never changed.`}
        defaultValue={data.allowed[0]}
        required
        data-autofocus
      />
      <Checkbox name="watch" label="Watch it, so that new scenes join the pool" />
      <TextInput name="crs" label="CRS" description="For rasters that state none." placeholder="EPSG:32631" />
      <TextInput
        {...BAND_NUMBERS}
        name="bands"
        label="Bands"
        description="Those shown as red, green and blue, or one as grey."
        placeholder="Detected"
      />
    </FormDialog>
  );
  return (
    <Card title="Folders on the server" actions={dialog}>
      {data.folders.length === 0 ? (
        <Aside>
          Imagery that is on the server already needs no upload. It takes the tile size as it stands.
        </Aside>
      ) : (
        <Rows
          items={data.folders}
          columns={{
            folder: (folder) => <FolderName folder={folder} />,
            scenes: ({ added, waiting }) =>
              added.toLocaleString() + (waiting > 0 ? `, ${waiting} still arriving` : ""),
            "Last look": ({ looked_at, looking }) => (looked_at ? moment(looked_at) : looking && "Under way"),
          }}
          actions={({ id, watch }) => (
            <ChangeButton
              look={IN_ROW}
              request={() =>
                api.DELETE("/api/v1/projects/{project_id}/folders/{folder_id}", {
                  params: { path: { project_id: project.id, folder_id: id } },
                })
              }
            >
              {watch ? "Stop watching" : "Dismiss"}
            </ChangeButton>
          )}
        />
      )}
    </Card>
  );
}

function FolderName({ folder: { path, problems } }: { folder: Folder }) {
  return (
    <>
      {path}
      <Stack gap={2} mah={140} style={{ overflowY: "auto" }} tabIndex={problems.length > 0 ? 0 : undefined}>
        {[...new Set(problems)].map((problem) => (
          <Aside key={problem} size="xs" c="red">
            {problem}
          </Aside>
        ))}
      </Stack>
    </>
  );
}
