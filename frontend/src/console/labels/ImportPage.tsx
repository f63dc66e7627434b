import { Button, SimpleGrid } from "@mantine/core";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api, inProject } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { useSlices } from "@/api/usePages";
import { Aside, Card } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { type Fields, Form } from "@/shell/Form";
import { Options } from "@/shell/Options";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted } from "@/shell/wording";
import { WatchedJob } from "../jobs/WatchedJob";
import { Columns, PageButton, type Standing } from "../pages";
import { FileDrop, RemoveButton } from "../uploads/FileDrop";
import { useUploads } from "../uploads/Uploads";

const WHAT_TO_DROP: Record<Project["kind"], string> = {
  objects: "Drop COCO files here, or a mask image for each scene, named as the scene is.",
  change: "Drop a mask image for each scene here, named as the scene is and bright where it changed.",
};

/** Larger files would stall the page; the command line maps their categories. */
const LARGEST_READ_BYTES = 200e6;

async function inspect(id: number, file: File) {
  const coco = file.name.toLowerCase().endsWith(".json");
  return { id, coco, categories: coco && file.size <= LARGEST_READ_BYTES ? await categoriesIn(file) : [] };
}

async function categoriesIn(file: File): Promise<string[]> {
  try {
    return JSON.parse(await file.text()).categories.map(({ name }: { name: unknown }) => String(name));
  } catch {
    return []; // the import says what is wrong with it
  }
}

export function ImportPage({ project, status }: Standing) {
  const { uploads, sending, arrived } = useUploads(project, "labels", inspect);
  const pages = useSlices(arrived, 8);
  const [job, setJob] = useState<Job>();
  const [search] = useSearchParams();
  const [renamed, setRenamed] = useState<Record<string, string>>({});
  const cocoFiles = arrived.filter(({ coco }) => coco).length;
  const mixed = cocoFiles > 0 && cocoFiles < arrived.length;
  const isClass = (category: string) =>
    project.classes.some((name) => name.toLowerCase() === category.toLowerCase());
  const categories = [...new Set(arrived.flatMap((file) => file.categories))];
  const strangers = categories.filter((name) => !isClass(name));
  const renamings = Object.entries(renamed).filter(([from, to]) => to && strangers.includes(from));
  const allLeftOut =
    categories.length > 0 && strangers.length === categories.length && renamings.length === 0;
  const start = useChange((fields: Fields) =>
    api.POST("/api/v1/projects/{project_id}/imports", {
      ...inProject(project.id),
      body: {
        format: cocoFiles > 0 ? "coco" : "masks",
        uploads: arrived.map(({ id }) => id),
        only: (fields.text("only") || null) as "pool" | "evaluation" | null,
        categories: Object.fromEntries(renamings),
      },
    }),
  );
  function started(job: Job) {
    setJob(job);
    uploads.remove(({ result }) => result !== undefined);
  }

  const side = (
    <Card title="What to import">
      <Form onSubmit={(fields) => start.mutate(fields, { onSuccess: started })}>
        <Options
          name="only"
          label="Tiles"
          defaultValue={search.get("only") ?? (status.tiles.evaluation > 0 ? "evaluation" : "")}
          description="Each file is taken as complete: a tile with nothing marked is labelled as such."
          of={{
            "": "All in the matching scenes",
            evaluation: "Only evaluation tiles",
            pool: "Only pool tiles",
          }}
        />
        {allLeftOut && (
          <Aside c="var(--warning-text)">
            No category is imported as a class. Choose a class for at least one.
          </Aside>
        )}
        {mixed && <Aside c="red">These are COCO files and masks. Import one kind at a time.</Aside>}
        {status.scenes.ingesting > 0 && (
          <Aside>Waiting for {counted(status.scenes.ingesting, "scene")} to be ingested.</Aside>
        )}
        <Failure error={start.error} />
        <Button
          type="submit"
          loading={start.isPending}
          disabled={sending || mixed || allLeftOut || arrived.length === 0 || status.scenes.ingesting > 0}
        >
          Import the labels
        </Button>
      </Form>
    </Card>
  );
  return (
    <Columns side={side}>
      {job && (
        <Card
          title="Result"
          actions={
            <PageButton project={project} to="/labels?source=import">
              See the labels
            </PageButton>
          }
        >
          <WatchedJob key={job.id} project={project} job={job} />
        </Card>
      )}
      <Card title="Label files">
        <FileDrop uploads={uploads}>{WHAT_TO_DROP[project.kind]}</FileDrop>
        {arrived.length > 0 && (
          <Paged pages={pages} empty={null}>
            {(files) => (
              <Rows
                items={files}
                columns={{
                  [counted(arrived.length, "file")]: ({ path }) => path,
                  form: ({ coco }) => (coco ? "COCO" : "Mask"),
                }}
                actions={({ id, path }) => (
                  <RemoveButton
                    name={path}
                    onClick={() => uploads.remove(({ result }) => result?.id === id)}
                  />
                )}
              />
            )}
          </Paged>
        )}
      </Card>
      {strangers.length > 0 && (
        <Card title="Categories that are not classes of the project">
          <SimpleGrid cols={{ base: 2, sm: 4 }} verticalSpacing="xs">
            {strangers.map((category) => (
              <Options<string>
                key={category}
                label={category}
                size="xs"
                of={Object.fromEntries([
                  ["", "Leave out"],
                  ...project.classes.map((name) => [name, `Import as ${name}`]),
                ])}
                value={renamed[category] ?? ""}
                onChange={(name) => setRenamed({ ...renamed, [category]: name })}
              />
            ))}
          </SimpleGrid>
        </Card>
      )}
    </Columns>
  );
}
