import type { GalleryItem } from "@/api/types";
import { counted, sentenceCase } from "@/shell/wording";

export const SOURCES: Record<GalleryItem["source"], string> = {
  analyst: "Analyst",
  reviewer: "Reviewer",
  import: "Import",
  machine: "Machine",
};

export function describeAnswer({ answer, skip_reason }: Pick<GalleryItem, "answer" | "skip_reason">): string {
  return skip_reason ? `Skipped: ${sentenceCase(skip_reason).toLowerCase()}` : sentenceCase(answer);
}

export function describeLabel(label: GalleryItem): string {
  if (label.answer === "partial")
    return label.objects.length ? `${counted(label.objects.length, "object")}, unfinished` : "Taken back";
  if (label.answer !== "outlined") return describeAnswer(label);
  return label.objects.length > 0 ? counted(label.objects.length, "object") : "Nothing here";
}
