## Builds the scenes of the two five-minute starts, by their steps.

static func build_3d(page: String) -> Node3D:
	var root := Node3D.new()
	_add(root, NavGrid.new())
	var roads := _add(root, RoadGenerator.new())
	var horde := _add(root, CrowdMultiMesh.new(), Vector3(24, 0, 16))
	var bullets := _add(root, ProjectileMultiMesh.new())
	var player := _add(root, CharacterBody3D.new(), Vector3(84, 1, 76))
	_add(player, CollisionShape3D.new()).shape = CapsuleShape3D.new()
	_add(player, MeshInstance3D.new()).mesh = CapsuleMesh.new()
	_add(player, Label3D.new(), Vector3(0, 2, 0))
	_add(player, Camera3D.new(), Vector3(0, 24, 9)).rotation_degrees.x = -70
	_attach_script(page, player, horde, bullets)
	roads.see_through_target = player
	return root


static func build_2d(page: String) -> Node2D:
	var root := Node2D.new()
	_add(root, NavGrid.new()).cell_size = 16
	_add(root, RoadGenerator.new())
	var horde := _add(root, CrowdMultiMesh2D.new(), Vector2(24, 16) * 16)
	var bullets := _add(root, ProjectileMultiMesh2D.new())
	var player := _add(root, CharacterBody2D.new(), Vector2(84, 76) * 16)
	_add(player, CollisionShape2D.new()).shape = CircleShape2D.new()
	_add(player, Camera2D.new())
	_attach_script(page, player, horde, bullets)
	return root


static func _attach_script(page: String, player: Node, horde: Node, bullets: Node) -> void:
	var script := GDScript.new()
	script.source_code = page.get_slice("```gdscript\n", 1).get_slice("```", 0)
	script.reload()
	player.set_script(script)
	player.horde = horde
	player.bullets = bullets
	horde.target = player


static func _add(parent: Node, child: Node, place: Variant = null) -> Node:
	parent.add_child(child, true)
	if place != null:
		child.position = place
	return child
