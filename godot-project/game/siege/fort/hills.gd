@tool
extends StaticBody3D
## Shapes the ground and its collider: rolling hills, with a level top for the fort.

const HALF_SIDE: int = 160
const SPACING: int = 4
## The level top ends at TOP metres from the middle, and the slope below it ends at FOOT metres.
const TOP: float = 25.0
const FOOT: float = 52.0
const DEPTH: float = 8.0


static func height_at(x: float, z: float) -> float:
	var hills: float = 2.2 * sin(x * 0.071 + 1.0) * cos(z * 0.063)
	hills += 1.3 * sin(x * 0.13 - z * 0.11) + 2.0 * sin((x + z) * 0.037)
	# The top is a square with rounded corners, like the fort.
	return (hills - DEPTH) * smoothstep(TOP, FOOT, pow(x ** 4 + z ** 4, 0.25))


func _ready() -> void:
	var ground: MeshInstance3D = MeshInstance3D.new()
	ground.mesh = _make_mesh()
	ground.material_override = preload("ground_material.tres")
	ground.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(ground)
	var collider: CollisionShape3D = CollisionShape3D.new()
	collider.shape = ground.mesh.create_trimesh_shape()
	add_child(collider)


func _make_mesh() -> ArrayMesh:
	var lines: Array = range(-HALF_SIDE, HALF_SIDE + 1, SPACING)
	var across: int = lines.size()
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_normal(Vector3.UP)
	for z: float in lines:
		for x: float in lines:
			surface.add_vertex(Vector3(x, height_at(x, z), z))
	for row: int in across - 1:
		for column: int in across - 1:
			for corner: int in [0, 1, across, 1, across + 1, across]:
				surface.add_index(row * across + column + corner)
	return surface.commit()
