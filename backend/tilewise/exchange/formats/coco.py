"""COCO instance annotations."""

from functools import partial

from tilewise.errors import InvalidInputError
from tilewise.exchange.coco import CocoFile, CocoImage
from tilewise.exchange.formats.drawn import Drawn, truth_of
from tilewise.exchange.frames import Target
from tilewise.exchange.reading import Reading
from tilewise.exchange.truth import Entry, Truth


def coco_entries(file: CocoFile, reading: Reading) -> list[Entry]:
    listed = {category: reading.class_of(category, count=0) for category in file.categories}
    reading.classes_of(annotation.category for image in file.images for annotation in image.annotations)
    class_of = {category: name for category, name in listed.items() if name}
    return [Entry(image.file_name, "COCO", partial(_read, image, class_of, reading)) for image in file.images]


def _read(image: CocoImage, class_of: dict[str, str], reading: Reading, target: Target) -> Truth:
    frame = target.frame(width=image.width, height=image.height)
    drawn = []
    for one in image.annotations:
        if one.category in class_of:
            try:
                drawn.append(
                    Drawn(one.name, class_of[one.category], one.outline(), one.is_box, one.object_id)
                )
            except InvalidInputError as error:
                drawn.append(Drawn(one.name, class_of[one.category], fault=str(error)))
    return truth_of(drawn, frame, set(class_of.values()), reading)
