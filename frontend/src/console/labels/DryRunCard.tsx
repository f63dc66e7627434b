import { Group, Loader, SimpleGrid } from "@mantine/core";
import type { Job, Project } from "@/api/types";
import { Aside, Card, Figures } from "@/shell/Card";
import { Disclosure } from "@/shell/Disclosure";
import { Failure } from "@/shell/Failure";
import { Options } from "@/shell/Options";
import { Rows } from "@/shell/Rows";
import { counted } from "@/shell/wording";
import { ImportProblems } from "./ImportProblems";
import { type Category, type ImportReport, reportOf } from "./importReport";

export function DryRunCard({ project, job, error }: { project: Project; job?: Job; error: Error | null }) {
  const report = reportOf(job);
  return (
    <Card
      title="Dry run"
      actions={report && <Aside>Read as {report.formats.join(", ")}. Nothing is stored yet.</Aside>}
    >
      <Failure error={error} />
      {!job && !error && (
        <Group gap="xs" role="status">
          <Loader size="xs" />
          <Aside>Checking the files.</Aside>
        </Group>
      )}
      {job?.error && <Aside c="red">{job.error}</Aside>}
      {job && report && (
        <>
          <Figures
            of={{
              "Scenes matched": report.scenes,
              "Tiles labelled": report.labels,
              ...(project.kind === "objects" && {
                Outlines: report.objects - report.boxes,
                Boxes: report.boxes,
                "Tiles to finish": report.unfinished,
              }),
              ...(report.removed > 0 && { "Earlier objects removed": report.removed }),
              ...(report.taken_back > 0 && { "Tiles returned to unlabelled": report.taken_back }),
              "Left out": report.left_out,
            }}
          />
          <ImportProblems job={job} open />
          {report.scenes > 0 && (
            <Disclosure summary="What matched">
              <Rows<ImportReport["matched"][number] & { id: string }>
                items={report.matched.map((scene) => ({ ...scene, id: scene.name }))}
                columns={{
                  scene: ({ name }) => name,
                  "tiles labelled": ({ labels }) => labels.toLocaleString(),
                  ...(project.kind === "objects" && { objects: ({ objects }) => objects.toLocaleString() }),
                }}
              />
            </Disclosure>
          )}
        </>
      )}
    </Card>
  );
}

interface CategoriesProps {
  project: Project;
  categories: Category[];
  renamed: Record<string, string>;
  rename(category: string, name: string): void;
}

export function CategoriesCard({ project, categories, renamed, rename }: CategoriesProps) {
  const classes = project.classes.map((name) => [name, `Import as ${name}`]);
  return (
    <Card title="Categories in the files">
      <SimpleGrid cols={{ base: 2, sm: 4 }} verticalSpacing="xs">
        {categories.map(({ name, count, class_name }) => {
          const automatic = Object.hasOwn(renamed, name) ? null : class_name;
          return (
            <Options<string>
              key={name}
              label={name}
              description={counted(count, "annotation")}
              size="xs"
              of={Object.fromEntries(automatic ? classes : [["", "Leave out"], ...classes])}
              value={automatic ?? (Object.hasOwn(renamed, name) ? renamed[name] : "")}
              onChange={(chosen) => rename(name, chosen)}
            />
          );
        })}
      </SimpleGrid>
    </Card>
  );
}
