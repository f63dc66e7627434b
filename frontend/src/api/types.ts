/** The generated schemas, under the names that the pages use. */
import type { components } from "./schema";

type Schemas = components["schemas"];

export type AuditEntry = Schemas["AuditEntryOut"];
export type Budget = Schemas["BudgetOut"];
export type GalleryItem = Schemas["GalleryItem"];
export type Job = Schemas["JobOut"];
export type LabelIn = Schemas["LabelIn"];
export type Model = Schemas["ModelOut"];
export type Project = Schemas["ProjectOut"];
export type ProjectChange = Schemas["ProjectChange"];
export type Queue = Schemas["QueueOut"];
/** For a label or a review. A review that corrects nothing makes no label. */
export type Receipt = Pick<Schemas["ReviewReceipt"], "label" | "queue"> & Partial<Schemas["ReviewReceipt"]>;
export type Report = Schemas["ReportOut"];
export type ReviewIn = Schemas["ReviewIn"];
export type Round = Schemas["RoundOut"];
export type Role = Project["role"];
export type Scene = Schemas["SceneOut"];
export type SceneObject = Schemas["ObjectOut"];
export type Status = Schemas["StatusOut"];
export type User = Schemas["UserOut"];

/** MultiPolygon coordinates in scene pixels, with closed rings. */
export type Outline = SceneObject["outline"];
export type Point = Outline[number][number][number];
