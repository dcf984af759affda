extends TestCase
## Teams and breakable walls through the nodes, in 3D and in 2D.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")


func test_teams_fight_by_physics_and_report_blows_and_deaths() -> void:
	for space in Crowds.spaces(self):
		var grid: NavGrid = space.grid(12, 8)
		var armies := [1, 2].map(
			func(team): return space.crowd({"grid": grid, "team": team, "update_mode": 0})
		)
		armies[0].kinds = [space.kind({"health": 50.0, "attack_damage": 3.0, "attack_windup": 0.2})]
		armies[1].health = 3.0
		armies[0].spawn_in_area(6, space.area(0, 0, 3, 8))
		armies[1].spawn_in_area(6, space.area(9, 0, 3, 8))
		var attacks := armies.map(func(army): return watch(army.agents_attacked))
		var deaths := watch(armies[1].agents_died)
		await wait_until(func(): return armies[1].get_count() == 0)
		await physics_frames(2)
		assert_eq(armies[0].get_count(), 6)
		assert_eq(deaths.reduce(func(sum, death): return sum + death[0].size(), 0), 6)
		assert_eq([attacks[0][0][0], attacks[1][0][0]], [armies[1], armies[0]])


func test_a_gate_is_struck_until_a_handler_opens_it() -> void:
	for space in Crowds.spaces(self):
		var grid := _walled(space)
		var gate := Vector2i(10, 6)
		grid.set_breakable(gate, 10.0)
		var crowd = space.crowd({"grid": grid, "target": space.marker(18, 2)})
		crowd.spawn_in_area(8, space.area(0, 0, 6, 8))
		var strikes := watch(crowd.cells_attacked)
		var batter := func(cells: Array[Vector2i], _blows: PackedInt32Array):
			grid.set_solid(cells[0], strikes.size() < 3)
			if strikes.size() < 3:
				grid.set_breakable(gate, 10.0)
		crowd.cells_attacked.connect(batter)
		Crowds.run(crowd, 20.0)
		assert_eq(strikes.size(), 3)
		assert_eq(strikes[0], [[gate], PackedInt32Array([1])])
		assert_eq(crowd.query_radius(space.at(18, 2), 4.0 * space.unit).size(), 8)


func test_a_horde_that_is_sealed_off_comes_up_to_the_wall_if_it_may() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"grid": _walled(space), "target": space.marker(18, 2.5)})
		var id: int = crowd.spawn(space.at(2, 6))
		crowd.allow_partial_path = false
		Crowds.run(crowd, 1.0)
		assert_eq(crowd.get_agent_position(id), space.at(2, 6))
		crowd.allow_partial_path = true
		Crowds.run(crowd, 12.0)
		assert_near(crowd.get_agent_position(id), space.at(9.5, 2.5), 0.7 * space.unit)


func test_bad_cell_edits_are_one_error() -> void:
	var grid: NavGrid = Crowds.spaces(self)[0].grid(4, 4)
	grid.set_breakable(Vector2i.ONE, NAN)
	assert_error("NavGrid.set_breakable", "NaN")
	grid.set_cell_layers(Vector2i.ONE, 1 << 40)
	assert_error("NavGrid.set_cell_layers", str(1 << 40))
	assert_false(grid.is_solid(Vector2i.ONE))


func _walled(space) -> NavGrid:
	var grid: NavGrid = space.grid(20, 8)
	for y in 8:
		grid.set_solid(Vector2i(10, y))
	return grid
