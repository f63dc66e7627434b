import { Group, NumberInput } from "@mantine/core";
import { api, inProject } from "@/api/client";
import { Aside } from "@/shell/Card";
import { WHOLE_NUMBER } from "@/shell/Form";
import { FormDialog } from "@/shell/FormDialog";
import { WatchedJob } from "../jobs/WatchedJob";
import type { Standing } from "../pages";

export function SuggestDialog({ project, status }: Standing) {
  const percent = { required: true, allowNegative: false, max: 99 };
  return (
    <FormDialog
      opener="Suggest"
      title="Suggest labels"
      confirm="Suggest"
      request={(fields) =>
        api.POST("/api/v1/projects/{project_id}/suggestions", {
          ...inProject(project.id),
          body: {
            count: fields.number("count"),
            difference: fields.number("difference") / 100,
            share: fields.number("share") / 100,
          },
        })
      }
      outcome={(job) => <WatchedJob project={project} job={job} />}
    >
      <Aside>
        Labels the queue's next tiles by how much their grey differs between the dates. These labels are
        machine-made: they train the model, spend no budget, and yield to any other label.
      </Aside>
      <NumberInput
        {...WHOLE_NUMBER}
        name="count"
        label="Tiles"
        min={1}
        defaultValue={status.budget.batch}
        data-autofocus
      />
      <Group grow align="flex-end">
        <NumberInput
          {...percent}
          name="difference"
          label="A pixel differs by"
          description="Percent of the range of grey"
          defaultValue={2}
        />
        <NumberInput
          {...percent}
          name="share"
          label="A tile has changed at"
          description="Percent of its pixels"
          defaultValue={10}
        />
      </Group>
    </FormDialog>
  );
}
