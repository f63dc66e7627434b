import type { CSSProperties, ReactNode } from "react";
import type { Outline } from "@/api/types";
import classes from "./Picture.module.css";

export interface Mark {
  outline: Outline;
  colour: string;
  dashed?: boolean;
}

interface Props {
  /** One for each date. */
  images: string[];
  /** x, y, width and height in scene pixels. */
  window: number[];
  marks: Mark[];
}

/** A window of a scene, its dates side by side, with outlines over it. */
export function Picture({ images, window, marks }: Props) {
  const [x, y, width, height] = window;
  return (
    <span className={classes.dates}>
      {images.map((image, date) => (
        <span key={image} className={classes.date}>
          <img src={image} alt={images.length > 1 ? ["Before", "After"][date] : ""} loading="lazy" />
          <svg viewBox={window.join(" ")} aria-hidden="true">
            {/* The inner one clips outlines to the picture, which may be narrower than its square. */}
            <svg {...{ x, y, width, height }} viewBox={window.join(" ")} aria-hidden="true">
              {marks.map(({ outline, colour, dashed }) => {
                const path = outline
                  .flat()
                  .map((ring) => `M${ring.join(" ")}Z`)
                  .join("");
                return (
                  <path key={path} d={path} stroke={colour} strokeDasharray={dashed ? "5 3" : undefined} />
                );
              })}
            </svg>
          </svg>
        </span>
      ))}
    </span>
  );
}

/** A grid of links or buttons, each holding a picture and its caption. */
export function Gallery({ least, children }: { least: number; children: ReactNode }) {
  return (
    <div className={classes.gallery} style={{ "--least": `${least}px` } as CSSProperties}>
      {children}
    </div>
  );
}
