//! Heightmap files, in and out. No GL.
