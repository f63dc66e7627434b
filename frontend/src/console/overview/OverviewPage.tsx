import { LearningCurveCard } from "../models/LearningCurveCard";
import { Columns, type Standing } from "../pages";
import { BudgetCard } from "./BudgetCard";
import { LatestJobsCard } from "./LatestJobsCard";
import { RoundsCard } from "./RoundsCard";
import { ScheduleCard } from "./ScheduleCard";
import { StateCard } from "./StateCard";

export function OverviewPage(standing: Standing) {
  const { project } = standing;
  return (
    <>
      <StateCard {...standing} />
      <Columns
        side={
          <>
            <BudgetCard {...standing} />
            <LatestJobsCard project={project} />
            <ScheduleCard project={project} />
          </>
        }
      >
        <LearningCurveCard {...standing} />
        <RoundsCard {...standing} />
      </Columns>
    </>
  );
}
