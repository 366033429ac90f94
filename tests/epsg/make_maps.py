"""Writes a small map in every projected and geographic 2D EPSG system that GDAL knows, and where GDAL puts it.

    make_maps.py FOLDER

Each map has 3x3 samples, numbered from 0, that span the middle 80% of the system's area of use. It is written as a
GeoTIFF, and as a grid with an Esri and with an OGC .prj file. FOLDER/places.txt gets a line for each file: its name,
then the latitude and longitude of each sample, which are nan outside the area of use and where GDAL has none.
"""
import math
import multiprocessing
import struct
import sys
from pathlib import Path

from osgeo import gdal, osr

gdal.UseExceptions()
osr.UseExceptions()
gdal.PushErrorHandler("CPLQuietErrorHandler")
gdal.SetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "TRUE")
# GDAL would otherwise put another system in place of a code that has been withdrawn.
gdal.SetConfigOption("OSR_USE_NON_DEPRECATED", "NO")
FOLDER = Path(sys.argv[1])


def in_map_order(system):
    system.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return system


def coded(code):
    system = osr.SpatialReference()
    system.ImportFromEPSG(code)
    return in_map_order(system)


def transformed(transformation, points):
    try:
        # An infinite time is none. At the default, the year 0, the plates have drifted by over 100 m.
        points = transformation().TransformPoints([(x, y, 0, math.inf) for x, y in points])
    except (RuntimeError, TypeError, AttributeError):
        return [(math.nan, math.nan)] * len(points)
    return [(x, y) if math.isfinite(x + y) else (math.nan, math.nan) for x, y, *_ in points]


def extent(system):
    """The least x and y of the samples, then the greatest."""
    area = system.GetAreaOfUse()
    west, east = area.west_lon_degree, area.east_lon_degree
    south, north = area.south_lat_degree, area.north_lat_degree
    if east < west:
        east += 360
    shares = (0.1, 0.5, 0.9)
    degrees = [(west + (east - west) * x, south + (north - south) * y) for x in shares for y in shares]
    points = transformed(lambda: osr.CoordinateTransformation(coded(4326), system), degrees)
    points = [point for point in points if not math.isnan(point[0])]
    if len(set(points)) < 2:
        points = [(0, 0), (1, 1)]  # GDAL cannot project into this system, or it has no area of use.
    xs, ys = zip(*points)
    return min(xs), min(ys), max(xs), max(ys)


def within(area, longitude, latitude):
    width = (area.east_lon_degree - area.west_lon_degree) % 360 or 360
    return (longitude - area.west_lon_degree) % 360 <= width and area.south_lat_degree <= latitude <= area.north_lat_degree


def write(code):
    system = coded(code)
    left, bottom, right, top = extent(system)
    dx, dy = (right - left) / 2, (top - bottom) / 2
    samples = [(left + dx * column, top - dy * row) for row in range(3) for column in range(3)]
    if system.IsGeographic():
        # GDAL finds no datum shift for a longitude past 180.
        samples = [(x - 360 if x > 180 else x, y) for x, y in samples]

    names = [f"{code}.tif"]
    tiff = gdal.GetDriverByName("GTiff").Create(str(FOLDER / names[0]), 3, 3, 1, gdal.GDT_Int16)
    tiff.SetGeoTransform((left - dx / 2, dx, 0, top + dy / 2, 0, -dy))
    tiff.SetSpatialRef(system)
    tiff.WriteRaster(0, 0, 3, 3, struct.pack("9h", *range(9)))
    tiff = None
    grid = f"ncols 3\nnrows 3\nxllcenter {left!r}\nyllcenter {bottom!r}\ndx {dx!r}\ndy {dy!r}\n0 1 2\n3 4 5\n6 7 8\n"
    for form, dialect in (("esri", "WKT1_ESRI"), ("ogc", "WKT1_GDAL")):
        try:
            text = system.ExportToWkt([f"FORMAT={dialect}"])
        except RuntimeError:
            continue  # This dialect has no words for the system.
        (FOLDER / f"{code}-{form}.prj").write_text(text)
        (FOLDER / f"{code}-{form}.asc").write_text(grid)
        names.append(f"{code}-{form}.asc")

    lines = []
    for name in names:
        # A file may say less than its code does, so what GDAL reads back from it is what counts.
        dataset = gdal.Open(str(FOLDER / name))
        places = transformed(lambda: osr.CoordinateTransformation(dataset.GetSpatialRef(), coded(4326)), samples)
        places = [place if within(system.GetAreaOfUse(), *place) else (math.nan, math.nan) for place in places]
        lines.append(" ".join([name] + [f"{latitude!r} {longitude!r}" for longitude, latitude in places]) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    kinds = (osr.OSR_CRS_TYPE_PROJECTED, osr.OSR_CRS_TYPE_GEOGRAPHIC_2D)
    codes = sorted(int(info.code) for info in osr.GetCRSInfoListFromDatabase("EPSG") if info.type in kinds)
    with multiprocessing.get_context("spawn").Pool() as pool:
        (FOLDER / "places.txt").write_text("".join(pool.map(write, codes, 20)))
