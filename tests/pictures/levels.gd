extends RefCounted
## Builds the levels of the pictures that show no scene of the sample.


## A small fort on hills shows what a NavGrid reads from ordinary colliders.
static func fort() -> Node3D:
	var level := Node3D.new()
	var hills := CSGCombiner3D.new()
	hills.use_collision = true
	level.add_child(hills)
	_block(hills, Vector3(0, -0.5, 0), Vector3(44, 1, 30), Color("7d9460"))
	for place in [Vector3(-11, -15.5, -4), Vector3(-12, -16.5, 5)]:
		var hill := CSGSphere3D.new()
		hill.radius = 18.0
		hill.radial_segments = 48
		hill.rings = 48
		hill.position = place
		hill.material = hills.get_child(0).material
		hills.add_child(hill)
	var underground := _block(hills, Vector3(0, -25.9, 0), Vector3(99, 50, 99), Color.BLACK)
	underground.operation = CSGShape3D.OPERATION_SUBTRACTION
	var stone := Color("b9b2a4")
	for side in [-1, 1]:
		_block(hills, Vector3(2, 2, 8.5 * side), Vector3(3, 4, 13), stone)
	_block(hills, Vector3(2, 3.5, 0), Vector3(3, 1, 4), stone)
	_block(hills, Vector3(8, 1.86, 9), Vector3(9.9, 0.3, 3), Color("a07850")).rotation.z = -0.418
	_block(hills, Vector3(15, 1.5, -7), Vector3(6, 3, 5), stone).rotation.y = 0.5
	_block(hills, Vector3(15, 0.6, 3), Vector3(0.05, 1.2, 7), Color("a07850")).rotation.y = -0.9
	_add_view(level, Vector3(16, 25, 28), Vector3(2, -2, 1))
	var grid := NavGrid.new()
	grid.colliders = level
	grid.cell_size = 0.5
	grid.region = Rect2i(-44, -30, 88, 60)
	grid.debug_enabled = true
	level.add_child(grid)
	return level


## 3,000 agents pile up against a wall that is 8 m high.
static func pile() -> Node3D:
	var level := Node3D.new()
	_block(level, Vector3(0, -0.5, 0), Vector3(120, 1, 80), Color("3d4038")).use_collision = true
	_block(level, Vector3(1, 4, 0), Vector3(2, 8, 80), Color("8a857b")).use_collision = true
	_add_view(level, Vector3(-17, 11, 19), Vector3(-1, 3.5, 0))
	var grid := NavGrid.new()
	grid.colliders = level
	level.add_child(grid)
	var zombie := CrowdKind.new()
	zombie.radius = 0.35
	zombie.pile_height = 8.0
	zombie.tint_variation = 0.3
	var horde := CrowdMultiMesh.new()
	horde.kinds = [zombie]
	horde.initial_count = 3000
	horde.position.x = -25
	horde.target = Node3D.new()
	horde.target.position.x = 40
	level.add_child(horde.target)
	level.add_child(horde)
	return level


static func _add_view(level: Node3D, eye: Vector3, looked_at: Vector3) -> void:
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-50, 30, 0)
	sun.shadow_enabled = true
	level.add_child(sun)
	var sky := WorldEnvironment.new()
	sky.environment = Environment.new()
	sky.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	sky.environment.ambient_light_color = Color(0.3, 0.3, 0.35)
	level.add_child(sky)
	var camera := Camera3D.new()
	camera.fov = 45.0
	camera.look_at_from_position(eye, looked_at)
	level.add_child(camera)


static func _block(parent: Node, place: Vector3, size: Vector3, color: Color) -> CSGBox3D:
	var block := CSGBox3D.new()
	block.position = place
	block.size = size
	block.material = StandardMaterial3D.new()
	block.material.albedo_color = color
	parent.add_child(block)
	return block
