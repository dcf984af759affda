## Builds the scene of the README's five minutes, by its steps.

static func build(readme: String) -> Node3D:
	var root := Node3D.new()
	var town := _add(root, Node3D.new(), Vector3(-84, 0, -76))
	_add(town, NavGrid.new())
	var roads := _add(town, RoadGenerator.new())
	var horde := _add(root, CrowdMultiMesh.new(), Vector3(-60, 0, -60))
	horde.initial_count = 800

	var player := _add(root, CharacterBody3D.new(), Vector3(0, 1, 0))
	_add(player, CollisionShape3D.new()).shape = CapsuleShape3D.new()
	var capsule := CapsuleMesh.new()
	capsule.material = StandardMaterial3D.new()
	capsule.material.albedo_color = Color.ORANGE
	_add(player, MeshInstance3D.new()).mesh = capsule
	_add(player, Camera3D.new(), Vector3(0, 24, 9)).rotation_degrees.x = -70
	var script := GDScript.new()
	script.source_code = readme.get_slice("```gdscript\n", 1).get_slice("```", 0)
	script.reload()
	player.set_script(script)
	player.horde = horde
	horde.target = player
	roads.see_through_target = player
	return root


static func _add(parent: Node, child: Node, place := Vector3.ZERO) -> Node:
	parent.add_child(child, true)
	if child is Node3D:
		child.position = place
	return child
