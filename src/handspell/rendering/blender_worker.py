"""Runs inside Blender. For each line on stdin it renders scene.npz, in the current folder, to picture.png."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

_LAMP_DISTANCE = 12.0  # All lengths are in palms.


def main() -> None:
    """Serve until stdin closes."""
    import bpy

    if bpy.app.version < (4, 2):
        raise RuntimeError(f"this is version {bpy.app.version_string}")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.filepath, scene.render.image_settings.color_mode = str(Path("picture.png").resolve()), "RGBA"
    scene.view_settings.view_transform, scene.view_settings.look = "Filmic", "Medium High Contrast"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.filter_width = 16, 4, 1.2
    scene.cycles.denoising_prefilter, scene.cycles.denoising_quality = "FAST", "BALANCED"
    scene.world = bpy.data.worlds.new("room")
    scene.world.use_nodes = True
    print("handspell: done", flush=True)
    for _ in sys.stdin:
        with np.load("scene.npz") as given:
            _build(bpy, scene, dict(given))
        bpy.ops.render.render(write_still=True)
        data = bpy.data
        data.batch_remove([*data.objects, *data.meshes, *data.materials, *data.images, *data.lights, *data.cameras])
        print("handspell: done", flush=True)


def _build(bpy: Any, scene: Any, given: dict[str, np.ndarray]) -> None:
    def add(data: Any) -> Any:
        thing = bpy.data.objects.new(data.name, data)
        scene.collection.objects.link(thing)
        return thing

    # An unturned Blender camera looks along -z with y up, just as ours does.
    *place, focal, width, height = given["camera"]
    scene.camera = add(bpy.data.cameras.new("camera"))
    scene.camera.location, lens = place, scene.camera.data
    lens.sensor_fit, lens.lens = "HORIZONTAL", focal / width * lens.sensor_width
    scene.render.resolution_x, scene.render.resolution_y = int(width), int(height)

    direction, key, ambient, back_direction, back = given["lights"]
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*(0.8 * ambient), 1)
    for towards, colour, size in ((direction, 1.2 * key, 5.0), (back_direction, 2 * back, 3.0)):
        if colour.any():
            lamp = add(bpy.data.lights.new("lamp", "AREA"))
            lamp.location, lamp.rotation_mode = given["centre"] + _LAMP_DISTANCE * towards, "QUATERNION"
            half = (towards + (0, 0, 1)) / np.linalg.norm(towards + (0, 0, 1))
            lamp.rotation_quaternion = (half[2], -half[1], half[0], 0)
            lamp.data.size, lamp.data.color = size, colour / colour.max()
            lamp.data.energy = colour.max() * (np.pi * _LAMP_DISTANCE) ** 2

    for vertices, left, texture in zip(given["vertices"], given["left"], given["textures"], strict=True):
        order = slice(None, None, -1 if left else 1)
        mesh = bpy.data.meshes.new("hand")
        mesh.from_pydata(vertices.tolist(), [], given["triangles"][:, order].tolist(), shade_flat=False)
        mesh.uv_layers.new().data.foreach_set("uv", given["uv"][:, order].ravel())
        mesh.materials.append(_skin(bpy, texture))
        add(mesh)


def _skin(bpy: Any, texture: np.ndarray) -> Any:
    image = bpy.data.images.new("skin", *texture.shape[1::-1])
    image.pixels.foreach_set(np.insert(texture / np.float32(255), 3, 1, axis=2).ravel())
    material = bpy.data.materials.new("skin")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface, colour, bump = nodes["Principled BSDF"], nodes.new("ShaderNodeTexImage"), nodes.new("ShaderNodeBump")
    colour.image, surface.subsurface_method = image, "BURLEY"
    bump.inputs["Strength"].default_value, bump.inputs["Distance"].default_value = 0.5, 0.02
    richer = nodes.new("ShaderNodeGamma")  # Filmic drains bright colours, and would leave light skin grey.
    richer.inputs["Gamma"].default_value = 1.3
    links.new(colour.outputs["Color"], richer.inputs["Color"])
    links.new(richer.outputs["Color"], surface.inputs["Base Color"])
    links.new(colour.outputs["Color"], bump.inputs["Height"])
    links.new(bump.outputs["Normal"], surface.inputs["Normal"])
    settings = {"Subsurface Weight": 0.7, "Subsurface Radius": (1, 0.35, 0.22), "Subsurface Scale": 0.06}
    for name, value in (settings | {"Roughness": 0.5, "Specular IOR Level": 0.3}).items():
        surface.inputs[name].default_value = value
    return material


if __name__ == "__main__":
    main()
