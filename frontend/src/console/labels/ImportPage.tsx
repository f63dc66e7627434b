import { Button, Stack } from "@mantine/core";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { api, inProject } from "@/api/client";
import type { Job, Project } from "@/api/types";
import { useChange } from "@/api/useChange";
import { useSlices } from "@/api/usePages";
import { Aside, Card } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { Paged } from "@/shell/Paged";
import { Rows } from "@/shell/Rows";
import { counted } from "@/shell/wording";
import { WatchedJob } from "../jobs/WatchedJob";
import { Columns, PageButton, type Standing } from "../pages";
import { FileDrop, RemoveButton } from "../uploads/FileDrop";
import { useUploads } from "../uploads/Uploads";
import { CategoriesCard, DryRunCard } from "./DryRunCard";
import { ImportFields, type ImportSettings } from "./ImportFields";
import { type Category, reportOf } from "./importReport";
import { OutliningCard } from "./OutliningCard";
import { useDryRun } from "./useDryRun";

const WHAT_TO_DROP: Record<Project["kind"], string> = {
  objects:
    "Drop COCO, GeoJSON, GeoPackage, Shapefile, YOLO, Label Studio JSON or masks here, loose or in a zip archive.",
  change:
    "Drop a mask image for each scene here, polygons of the changed ground, or a CSV of tile answers, loose or in a zip archive.",
};

/** An upload loses its folder, which is all that tells a data set's images from its masks. */
const IMAGERY = /\/(images|before|after)\/.*\.(tiff?|png|jpe?g|jp2|ni?tf|webp)$/i;

export function ImportPage({ project, status }: Standing) {
  const { uploads, sending, arrived } = useUploads(project, "labels");
  const pages = useSlices(arrived, 8);
  const [job, setJob] = useState<Job>();
  const [search] = useSearchParams();
  const [settings, setSettings] = useState<ImportSettings>({
    only: (search.get("only") ??
      (status.tiles.evaluation > 0 ? "evaluation" : null)) as ImportSettings["only"],
  });
  const change = (changes: ImportSettings) => setSettings({ ...settings, ...changes });
  const request = {
    ...{ dry_run: false, scenes: [], categories: {}, every_date: false, as_boxes: false },
    ...settings,
    uploads: arrived.filter(({ path }) => !IMAGERY.test(path)).map(({ id }) => id),
  };
  const ready = !sending && request.uploads.length > 0 && status.scenes.ingesting === 0;
  const check = useDryRun(
    project,
    ready ? request : undefined,
    status.scenes.pool + status.scenes.evaluation,
  );
  const report = reportOf(check.data);
  // Kept while the next check runs, so that several can be mapped one after the other.
  const [categories, setCategories] = useState<Category[]>([]);
  if (report && report.categories !== categories) setCategories(report.categories);
  const renamed = settings.categories ?? {};
  const hasClass = categories.length === 0 || categories.some(({ class_name }) => class_name);

  const start = useChange(() =>
    api.POST("/api/v1/projects/{project_id}/imports", { ...inProject(project.id), body: request }),
  );
  function started(job: Job) {
    setJob(job);
    change({ complete: undefined, categories: {} });
    uploads.remove(({ uploadId }) => uploadId !== undefined);
  }

  const side = (
    <Stack>
      <Card title="What to import">
        <ImportFields project={project} settings={settings} change={change} />
        {status.scenes.ingesting > 0 && (
          <Aside>Waiting for {counted(status.scenes.ingesting, "scene")} to be ingested.</Aside>
        )}
        <Failure error={start.error} />
        <Button
          loading={start.isPending}
          disabled={!ready || !report?.scenes || !hasClass || settings.complete === undefined}
          onClick={() => start.mutate(undefined, { onSuccess: started })}
        >
          Import the labels
        </Button>
      </Card>
      {project.kind === "objects" && <OutliningCard project={project} />}
    </Stack>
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
                  [counted(arrived.length, "file")]: ({ path }) =>
                    IMAGERY.test(path) ? `${path} (imagery, left out)` : path,
                }}
                actions={({ id, path }) => (
                  <RemoveButton
                    name={path}
                    onClick={() => uploads.remove(({ uploadId }) => uploadId === id)}
                  />
                )}
              />
            )}
          </Paged>
        )}
      </Card>
      {ready && categories.length > 0 && (
        <CategoriesCard
          {...{ project, categories, renamed }}
          rename={(category, name) =>
            change({
              categories: Object.fromEntries(
                Object.entries({ ...renamed, [category]: name }).filter(([, to]) => to),
              ),
            })
          }
        />
      )}
      {ready && <DryRunCard project={project} job={check.data} error={check.error} />}
    </Columns>
  );
}
