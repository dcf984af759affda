@tool
extends TestCase


func test_editor_shows_one_still_projectile_of_each_kind_and_saves_none() -> void:
	for case in [[ProjectileMultiMesh, ProjectileKind], [ProjectileMultiMesh2D, ProjectileKind2D]]:
		var gun = add(case[0].new())
		gun.kinds = [case[1].new(), case[1].new()]
		await process_frames(3)
		var before = gun.get_positions()
		assert_eq(before.size(), 2)
		await physics_frames(10)
		assert_eq(gun.get_positions(), before)
		var scene := PackedScene.new()
		scene.pack(gun)
		assert_eq(
			[scene.get_state().get_node_count(), scene.get_state().get_node_property_count(0)],
			[1, 1]
		)


func test_editor_outlines_an_area_and_leaves_the_preview_of_a_crowd_unharmed() -> void:
	var crowd: CrowdMultiMesh = add(CrowdMultiMesh.new())
	var area: CrowdArea3D = add(CrowdArea3D.new())
	area.shape = SphereShape3D.new()
	area.shape.radius = 100.0
	area.damage = 100.0
	await physics_frames(10)
	assert_eq(area.get_child(0, true).mesh, area.shape.get_debug_mesh())
	assert_eq(area.get_child_count(), 0)
	assert_eq(crowd.multimesh.visible_instance_count, crowd.initial_count)
