extends TestCase
## A CrowdWorld that any release saved comes back as it was, with its orders, weapons and piles.

const Campaign = preload("campaign.gd")
const Records = preload("records.gd")
const SAMPLES = ["2d", "3d"]
const GETTERS = ["position", "velocity", "health", "kind", "state"]

var folder := Records.folder(self, "saved_worlds")
## These belong to the sample in hand.
var game: Campaign
var record: Dictionary
var note: String


func before_each():
	var own := folder.path_join(Records.release())
	if Records.is_due(own):
		for sample in SAMPLES:
			await _build(sample)
			record = {groups = game.play(), state = game.world.save_state()}
			record.readings = _read_everything()
			Records.write(own.path_join(sample + ".bin"), record)
			game.free()


func test_a_script_reads_what_it_read_at_the_save():
	await _with_each_game(_check_readings)


func test_queues_patrols_formations_and_dashes_go_on():
	await _with_each_game(_check_orders)


func test_weapons_effects_and_teams_go_on():
	await _with_each_game(_check_damage)


func test_piles_throws_storeys_and_buildings_go_on():
	await _with_each_game(_check_level)


func _check_readings():
	var margin: float = 1e-4 * game.space.unit
	assert_eq(Records.differences(record.readings, _read_everything(), margin), [], note)


func _check_orders():
	var visits := []
	for moment in 100:
		game.run(0.1)
		for place in Campaign.PATROL:
			if _gap("patrol", place) < 1.5 and visits.slice(-1) != [place]:
				visits.append(place)
	assert_gt(visits.size(), 3, note + ": the patrol")
	assert_lt(_gap("queued", Campaign.QUEUE[1]), 1.0, note + ": the queued order")
	for slot in Campaign.SLOTS:
		assert_lt(_gap("formation", slot), 0.5, note + ": the formation")
	assert_lt(_gap("dashing", Campaign.STARTS.dashing[0] + Vector2(9, 0)), 1.0, note + ": the dash")


func _check_damage():
	var entries := watch(game.fire.agents_entered)
	var before := _healths()
	game.run(4.0)
	var after := _healths()
	for case in [["poisoned", 6.0, 0.6], ["shot", 7.0, 0.01], ["burning", 4.0, 0.01]]:
		assert_near(before[case[0]] - after[case[0]], case[1], case[2], note + ": " + case[0])
	assert_lt(after.rivals, before.rivals, note + ": the other team attacks")
	assert_eq(entries, [], note + ": an agent enters an area only once")


func _check_level():
	if game.army is Node3D:
		_check_heights()
	else:
		_check_building()


func _check_heights():
	var states := Array(game.horde.get_ids()).map(game.horde.get_agent_state)
	assert_gt(states.count(CrowdMultiMesh.STATE_CLIMBING), 10, note + ": the pile")
	var landings := watch(game.army.agents_landed)
	game.run(3.0)
	assert_eq(landings.map(func(landing): return landing[0]), [record.groups.thrown], note)
	var heights := {upstairs = Campaign.DECK.y, downstairs = 0.0, flier = 2.0}
	for group in heights:
		var feet: Vector3 = game.army.get_agent_position(record.groups[group][0])
		assert_near(feet.y, heights[group], 0.1, note + ": " + group)
	var is_high := func(feet): return feet.y > 1.0
	assert_true(Array(game.horde.get_positions()).any(is_high), note + ": the pile stands")


func _check_building():
	var attacks := watch(game.horde.cells_damaged)
	game.run(3.0)
	assert_true(attacks and attacks[0][0] == [Campaign.BUILDING], note + ": the building")


func _with_each_game(check: Callable):
	for release in DirAccess.get_directories_at(folder):
		for sample in SAMPLES:
			note = "%s/%s.bin" % [release, sample]
			await _build(sample)
			record = Records.read(folder.path_join(note))
			assert_eq(game.world.load_state(record.state), OK, note)
			check.call()
			game.free()


func _build(sample: String):
	game = Campaign.new(self, sample == "2d")
	# Colliders are read by the end of their first frame.
	await physics_frames(2)


func _read_everything() -> Dictionary:
	var values := Records.describe_cells(game.grid)
	values.merge({tick = game.world.get_tick(), projectiles = game.gun.get_positions()})
	values.burning = game.fire.get_overlapping_agents(game.army)
	for crowd in [game.army, game.horde]:
		for id in crowd.get_ids():
			for getter in GETTERS:
				values["%s %d %s" % [crowd.name, id, getter]] = crowd.call(
					"get_agent_" + getter, id
				)
	return values


func _healths() -> Dictionary:
	var healths := {}
	for group in record.groups:
		healths[group] = game.army.get_agent_health(record.groups[group][0])
	return healths


## Returns how far the nearest agent of a group is from a place, in metres.
func _gap(group: String, place: Vector2) -> float:
	var positions := Array(record.groups[group]).map(game.army.get_agent_position)
	return positions.map(func(own): return own.distance_to(game.at(place))).min() / game.space.unit
