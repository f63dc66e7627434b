"""Small files that claim, or unpack to, a great deal."""

import io
import struct
import zlib
from zipfile import ZIP_DEFLATED, ZipFile

import rasterio
from PIL import Image, TiffImagePlugin

from tests.raster.samples import speckle


def image(driver, **profile):
    with rasterio.MemoryFile() as memory:
        with memory.open(driver=driver, count=3, height=64, width=64, dtype="uint8", **profile) as dataset:
            dataset.write(speckle(3, 64, 64))
        return memory.read()


def png(side, *, interlaced=False, notes=0):
    """Black, and cut short if it is large. Each note unpacks to 4 MiB."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, interlaced))
    text = zlib.compress(b"a" * 2**22) if notes else b""
    noted = b"".join(chunk(b"zTXt", b"note%d\0\0" % number + text) for number in range(notes))
    pixels = chunk(b"IDAT", zlib.compress(bytes((side + 1) * min(side, 64))))
    return b"\x89PNG\r\n\x1a\n" + header + noted + pixels + chunk(b"IEND", b"")


def tiff(side, *, bits=8):
    """In one deflated strip."""
    strip = zlib.compress(bytes(2**20))
    tags = {256: side, 257: side, 258: bits, 259: 8, 262: 1, 273: 8, 277: 1, 278: side, 279: len(strip)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    directory = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(strip)) + strip + directory


def jpeg_2000(side, *, tile):
    stream = bytearray(image("JP2OpenJPEG", codec="J2K"))
    struct.pack_into(">6I", stream, 8, side, side, 0, 0, tile, tile)  # the SIZ marker's
    return bytes(stream)


def progressive_jpeg(side):
    stream = bytearray(image("JPEG", progressive=True))
    struct.pack_into(">HH", stream, stream.index(b"\xff\xc2") + 5, side, side)
    return bytes(stream)


def swelling_zip(name, filler, *, mebibytes, declared=None, others=()):
    """One member of `filler` over and over, whose stated size may be false. `others` are empty."""
    packer, block = zlib.compressobj(wbits=-15), filler * (2**20 // len(filler))
    packed = (packer.compress(block) + packer.flush(zlib.Z_FULL_FLUSH)) * mebibytes + packer.flush()
    checksum = 0
    for _ in range(mebibytes):
        checksum = zlib.crc32(block, checksum)
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for other in others:
            archive.writestr(other, "")
        archive.writestr(name, packed)
        member = archive.getinfo(name)  # readers trust the directory, which is written last
        member.compress_type, member.CRC = ZIP_DEFLATED, checksum
        member.file_size = declared or len(block) * mebibytes
    return buffer.getvalue()


def entities():
    """XML whose entities come to a gigabyte, padded so that the parser's own ratio allows it."""
    declared = f'<!ENTITY a "{"a" * 2**20}"><!ENTITY b "{"&a;" * 1024}">'
    return f"<!DOCTYPE PAMDataset [{declared}]><!--{' ' * 12 * 2**20}--><PAMDataset>&b;</PAMDataset>"


def aliases():
    """YAML whose list of names would have a billion entries, if it were written out."""
    levels = [f"l{level}: &l{level} [{', '.join([f'*l{level - 1}'] * 10)}]" for level in range(1, 10)]
    return "\n".join(["l0: &l0 aircraft", *levels, "names: *l9"])


def cited_tiff(wkt):
    """A GeoTIFF whose CRS is stated only as ArcGIS does it."""
    citation = f"ESRI PE String = {wkt}|\0".encode()
    keys = struct.pack("<12H", 1, 1, 0, 2, 1024, 0, 1, 32767, 3073, 34737, len(citation) - 1, 0)
    directory = TiffImagePlugin.ImageFileDirectory_v2()
    directory[33550], directory[33922] = (0.001, 0.001, 0.0), (0.0, 0.0, 0.0, 3.0, 1.0, 0.0)
    directory[34735], directory[34737] = struct.unpack("<12H", keys), citation[:-1].decode()
    buffer = io.BytesIO()
    Image.fromarray(speckle(1, 64, 64, seed=zlib.crc32(citation))[0]).save(buffer, "TIFF", tiffinfo=directory)
    return buffer.getvalue()
