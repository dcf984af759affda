extends "game_case.gd"
## Checks that objects placed by the siege's scripts follow the hills.

## This is on the hillside east of the fort, which falls towards +X.
const SLOPE = Vector3(28.5, 0.0, 0.5)


func before_each():
	await start(SIEGE)
	level.horde.clear()


func test_a_fallen_barricade_gives_the_slope_back_also_after_a_load():
	QuickSave.file = SaveFile.new("user://terrain_test.save")
	var ground := _heights_across_the_slope()
	assert_gt(ground.max() - ground.min(), 0.5)
	for loads in [false, true]:
		_build_at(SLOPE, Vector3.BACK)
		assert_ne(_heights_across_the_slope(), ground)
		if loads:
			await tap_key(KEY_F5)
			await tap_key(KEY_F9)
		_break(level.defences.get_child(2))
		assert_eq(level.defences.get_child_count(), 2)
		assert_eq(_heights_across_the_slope(), ground)


func test_a_gate_gives_the_ground_back_each_time_that_it_falls():
	var gate: Barrier = level.defences.gates[0]
	for fall in 2:
		_break(gate)
		assert_near(level.combat.ground_at(gate.position).y, 0.0, 0.01)
		_build_at(gate.position, Vector3.FORWARD)
		assert_near(level.combat.ground_at(gate.position).y, gate.height, 0.01)


## Such a barricade would leave a hole in the repaired gate when it fell.
func test_no_barricade_reaches_into_an_open_gateway():
	var gate: Barrier = level.defences.gates[0]
	_break(gate)
	for offset in [Vector3(3.6, 0.0, 2.0), Vector3(-3.6, 0.0, 2.0), Vector3(-3.6, 0.0, -2.0)]:
		_build_at(gate.position + offset, Vector3.LEFT)
		assert_false(gate.get_cells(level.grid).any(level.grid.is_solid), str(offset))
	_build_at(gate.position + Vector3(3.6, 0.0, 3.0), Vector3.LEFT)
	assert_eq(level.defences.get_child_count(), 3, "one that ends before the gateway is built")


func test_a_flag_comes_down_with_the_gate_that_it_stands_on():
	var gate: Barrier = level.defences.gates[0]
	level.garrison.send(0, level.combat.ground_at(gate.position))
	assert_near(level.garrison.flags[0].position.y, gate.height, 0.01)
	_break(gate)
	assert_near(level.garrison.flags[0].position.y, 0.0, 0.01)


func test_a_grenade_that_is_thrown_out_of_the_field_lands_on_the_hills():
	var hills = level.get_node("Fort/Hills")
	for to in [Vector3(110, 0, 0), Vector3(-112, 0, 40), Vector3(30, 0, 115), Vector3(0, 0, -108)]:
		level.horde.clear()
		level.combat.throw_grenade(level.combat.ground_at(to * 0.85), to)
		var landing: Vector3 = (await level.combat.get_node("Grenades").projectiles_ended)[1][0]
		assert_gt(maxf(absf(landing.x), absf(landing.z)), 100.0)
		assert_near(landing.y, hills.height_at(landing.x, landing.z), 0.3, str(to))


## Without a window, Godot does not keep the transform of a MultiMesh's instance.
func test_pixels_a_stain_lies_on_the_slope():
	RenderingServer.render_loop_enabled = false
	var hills = level.get_node("Fort/Hills")
	level.combat.effects.stain([level.combat.ground_at(Vector3(38.0, 0.0, 2.0))])
	var stain: Transform3D = (
		level.combat.effects.get_node("Stains").multimesh.get_instance_transform(0)
	)
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		var rim: Vector3 = stain.orthonormalized() * (side * 0.6)
		assert_near(rim.y - hills.height_at(rim.x, rim.z), Stains.HEIGHT, 0.08, str(side))


func _heights_across_the_slope() -> Array:
	return range(-3, 4).map(func(x): return level.combat.ground_at(SLOPE + Vector3(x, 0, 0)).y)


func _build_at(place: Vector3, builder_side: Vector3) -> void:
	level.defences.build(place + builder_side * 5.0, level.combat.ground_at(place))


func _break(barrier: Barrier) -> void:
	var cells: Array[Vector2i] = [barrier.get_cells(level.grid)[0]]
	level.horde.cells_attacked.emit(cells, PackedInt32Array([1000]))
