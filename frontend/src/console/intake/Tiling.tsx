import { Anchor, Input, NumberInput, SegmentedControl } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, bodyOf, inProject } from "@/api/client";
import type { Project } from "@/api/types";
import { Aside, Figures } from "@/shell/Card";
import { Failure } from "@/shell/Failure";
import { distance, duration, fileSize } from "@/shell/wording";
import type { Plan } from "./usePlan";

const USUAL_SIZES: Record<Project["kind"], number[]> = {
  objects: [128, 256, 512, 1024],
  change: [16, 32, 64, 128, 256],
};

interface Props {
  project: Project;
  plan: Plan;
  /** While files come and go, the estimate would be out of date as it arrived. */
  settled: boolean;
  adjustable: boolean;
}

/** The tile size and working resolution, and what the scenes come to at those. */
export function Tiling({ project, plan, settled, adjustable }: Props) {
  const [size, setSize] = useState(project.tile_size);
  const [resolution, setResolution] = useState<number | string>(project.resolution ?? "");
  const [metres] = useDebouncedValue(Number(resolution) || null, 300);
  const scenes = plan.scenes.filter(({ impossible }) => !impossible);
  const body = {
    scenes: scenes.map((scene) => plan.uploadsOf({ ...scene, bands: undefined })),
    tile_size: size,
    resolution: metres,
  };
  const query = useQuery({
    queryKey: ["estimate", body],
    queryFn: () =>
      bodyOf(api.POST("/api/v1/projects/{project_id}/estimate", { ...inProject(project.id), body })),
    enabled: settled && scenes.length > 0,
    placeholderData: keepPreviousData,
    staleTime: "static",
    gcTime: 0,
  });
  const estimate = scenes.length > 0 ? query.data : undefined;
  const suggested = estimate?.suggested_resolution;
  return (
    <>
      {adjustable && (
        <>
          <Input.Wrapper label="Tile size, in pixels" labelElement="div">
            <SegmentedControl
              name="size"
              aria-label="Tile size"
              size="xs"
              fullWidth
              data={[...new Set([...USUAL_SIZES[project.kind], project.tile_size])]
                .toSorted((a, b) => a - b)
                .map(String)}
              value={String(size)}
              onChange={(chosen) => setSize(Number(chosen))}
            />
          </Input.Wrapper>
          <div>
            <NumberInput
              name="resolution"
              label="Working resolution, in metres a pixel"
              placeholder="Each scene's own"
              allowNegative={false}
              step={0.1}
              decimalScale={3}
              value={resolution}
              onChange={setResolution}
            />
            {suggested && suggested !== Number(resolution) && (
              <Aside size="xs" mt={4}>
                <Anchor
                  component="button"
                  type="button"
                  inherit
                  underline="always"
                  onClick={() => setResolution(suggested)}
                >
                  Use {distance(suggested)}
                </Anchor>
                , your scenes' median, for one scale throughout.
              </Aside>
            )}
          </div>
        </>
      )}
      <Figures
        size="md"
        of={{
          Tiles: estimate?.tiles ?? "–",
          "Tile on the ground": estimate?.tile_metres
            ? distance(estimate.tile_metres)
            : estimate
              ? "Unknown"
              : "–",
          Disk: estimate ? `~${fileSize(estimate.bytes)}` : "–",
          "Time, 2 cores": estimate ? `~${duration(estimate.seconds)}` : "–",
        }}
      />
      <Failure error={query.error} />
    </>
  );
}
