extends TestCase
## A game that any release saved comes back as it was, and everything in it goes on.
##
## A later release may steer and fight differently, so only outcomes are checked after the load.

const Battle = preload("battle.gd")
const Battlefield = preload("battlefield.gd")
const Crowds = preload("../../crowd/crowds.gd")
const Records = preload("records.gd")
const Studio = preload("../../looks/studio.gd")
const SAMPLES = ["squares_2d", "squares_3d", "hexagons_2d", "colliders_3d", "open_2d", "open_3d"]
const GETTERS = ["position", "velocity", "radius", "health", "kind", "state", "distance"]
const SECOND = 60
## In metres. It allows for rounding, and for nothing else.
const MARGIN = 1e-4

var folder := Records.folder(self, "saved_states")
## These belong to the sample in hand.
var field: Battlefield
var record: Dictionary
var groups: Dictionary
var note: String


func before_each():
	var own := folder.path_join(Records.release())
	if Records.is_due(own):
		for sample in SAMPLES:
			await _record(sample, own.path_join(sample + ".bin"))


func test_every_sample_has_been_recorded():
	var recorded := _paths().map(_sample_of)
	assert_eq(SAMPLES.filter(func(sample): return sample not in recorded), [])


func test_a_script_reads_what_it_read_at_the_save():
	await _with_each_game(_check_readings)


func test_orders_are_carried_out():
	await _with_each_game(_check_orders)


func test_swings_throws_deaths_and_effects_run_their_course():
	await _with_each_game(_check_effects)


func test_fights_sieges_and_sleep_go_on():
	await _with_each_game(_check_fights)


## Only pixels show which clip an agent plays.
func test_pixels_of_played_clips_go_on():
	for path in _paths().filter(func(path): return _sample_of(path).begins_with("open")):
		await _load(path)
		await _check_clips()
		field.free()


func _check_readings():
	var margin: float = MARGIN * field.space.unit
	assert_eq(Records.differences(record.readings, _read_everything(), margin), [], note)
	var used: Array = record.readings["Army ids"] + Array(groups.gone + groups.dying)
	assert_false(field.crowds.Army.spawn(field.at(Vector2(8, 39))) in used, note + ": a new id")


func _check_orders():
	var army: Node = field.crowds.Army
	var arrivals := watch(army.agents_arrived)
	var blows := watch(army.agents_attacked)
	field.quarry.position = field.at(Battlefield.QUARRY + Vector2(3, 0))
	# One that holds comes back to its post, and one with no order would stay where it lands.
	army.knock_back(groups.holder[0], field.space.at(12, 0))
	var visited := []
	var noise_gap := INF
	var post_gap := 0.0
	for tick in 9 * SECOND:
		await physics_frames()
		for waypoint in Battle.ROUTE:
			if _gap("patrol", waypoint) < 1.5 and waypoint not in visited:
				visited.append(waypoint)
		noise_gap = minf(noise_gap, _gap("listeners", Battle.NOISE))
		post_gap = maxf(post_gap, _gap("holder", Battle.POST))
	assert_eq(visited, Battle.ROUTE.slice(1), note + ": the rest of the route")
	assert_lt(noise_gap, 2.5, note + ": the noise")
	assert_gt(post_gap, 1.0, note + ": the holder was thrown")
	assert_lt(_gap("holder", Battle.POST), 0.7, note + ": the holder is back")
	assert_lt(_gap("movers", Battle.GOAL), 2.5, note + ": the movers")
	assert_lt(_gap("fliers", Battle.ISLAND.get_center()), 2.0, note + ": the fliers")
	var arrived := _ids_in(arrivals)
	for id in groups.movers + groups.patrol + groups.fliers:
		assert_eq(arrived.count(id), 1, "%s: arrivals of agent %d" % [note, id])
	var biters := _ids_in(blows.filter(func(blow): return blow[0] == field.quarry))
	assert_has(biters, groups.chaser[0], note + ": the chaser strikes")


func _check_effects():
	var army: Node = field.crowds.Army
	var deaths := watch(army.agents_died)
	var old_deaths := watch(field.crowds.Extras.agents_died)
	var blows := watch(army.agents_attacked)
	var starts := {frozen = _place("frozen"), slowed = _place("slowed"), thrown = _place("thrown")}

	await physics_frames(floori(0.75 * Battle.EFFECT_SECONDS * SECOND))
	# A swing that began anew would still be winding up.
	var swings := _ids_in(blows.filter(func(blow): return blow[0] == field.dummy))
	assert_eq(swings, groups.swinger, note + ": the swing lands")
	assert_gt(_place("thrown").y - starts.thrown.y, 0.5, note + ": the throw goes on")
	for group in ["frozen", "slowed"]:
		assert_lt(_gap(group, starts[group]), 0.05, "%s: the %s agent stands" % [note, group])
	assert_eq(_drawn_tints(), [Color.RED, Color.RED, Color.WHITE], note + ": two tints, a corpse")

	await physics_frames(SECOND)
	starts = {frozen = _place("frozen"), slowed = _place("slowed")}
	await physics_frames(SECOND)
	for case in [["frozen", 1.0], ["slowed", Battle.SLOW]]:
		var share := _gap(case[0], starts[case[0]]) / Battlefield.SPEED
		assert_near(share, case[1], 0.15 * case[1], "%s: the %s agent's speed" % [note, case[0]])
	assert_eq(_drawn_tints(), [Color.WHITE, Color.GREEN, Color.WHITE], note + ": lasting tints")

	await physics_frames(3 * SECOND)
	assert_eq(_drawn_tints().size(), 2, note + ": the corpse has gone")
	assert_eq(deaths.map(func(death): return Array(death[0])), [Array(groups.dying)], note)
	assert_eq(old_deaths, [], note + ": a death is signalled only once")


func _check_fights():
	var horde: Node = field.crowds.Horde
	var bites := watch(horde.agents_attacked)
	var camp := _place("sleepers")
	if field.grid:
		var knocks := watch(horde.cells_attacked)
		var deaths := watch(field.crowds.Raiders.agents_died)
		await wait_until(
			func(): return knocks and field.crowds.Raiders.get_count() == 0, 20 * SECOND
		)
		await physics_frames()
		var dead := _ids_in(deaths.map(func(death): return [death[0]]))
		dead.sort()
		assert_eq(dead, groups.raiders, note + ": the raiders lose")
		var door := field.cells_in(Battle.DOOR)
		assert_true(knocks and knocks[0][0].all(door.has), note + ": the horde strikes the door")
		assert_eq(bites, [], note + ": the door holds")
		for cell in door:
			field.grid.set_solid(cell, false)
	await wait_until(func(): return bites, 10 * SECOND)
	assert_true(bites and bites[0][0] == field.player, note + ": the horde reaches its target")

	assert_lt(_gap("sleepers", camp, 1), 0.01, note + ": the sleepers have stayed")
	var noise := Battle.CAMP + Vector2(2, -5)
	field.crowds.Army.make_noise(field.at(noise), 6.0 * field.space.unit)
	var has_come := await wait_until(func(): return _gap("sleepers", noise) < 3.0, 4 * SECOND)
	assert_true(has_come, note + ": the sleepers wake")


## Each dancer is compared with how it looks once a script has ended its clip.
func _check_clips():
	var dancers: Node = field.crowds.Dancers
	var studio: Studio = Studio.new(96, dancers is Node3D)
	studio.own_world_3d = false
	studio.world_2d = get_viewport().world_2d
	add(studio)
	for crowd in field.crowds.values():
		crowd.visible = crowd == dancers
		crowd.update_mode = CrowdMultiMesh.UPDATE_MANUAL
	var pictures := {}
	for moment in [["early", 0.25], ["late", 2.05], ["ended", 1.0]]:
		if moment[0] == "ended":
			dancers.play_agents_animation(dancers.get_ids(), &"")
		Crowds.run(dancers, moment[1])
		for group in ["waves_once", "waves_on"]:
			var feet = dancers.get_agent_position(groups[group][0])
			if feet is Vector3:
				studio.camera.look_at_from_position(feet + Vector3(0, 1, 3.5), feet + Vector3.UP)
			else:
				studio.canvas_transform = Transform2D(
					0, Vector2(4, 4), 0, Vector2(48, 80) - feet * 4
				)
			pictures[[group, moment[0]]] = await studio.picture()
	for case in [
		["waves_once", "early", true],
		["waves_once", "late", false],
		["waves_on", "early", true],
		["waves_on", "late", true],
	]:
		var change := Studio.difference(pictures[case.slice(0, 2)], pictures[[case[0], "ended"]])
		assert_eq(change > 0.15, case[2], "%s: %s changed by %.2f" % [note, case, change])
	studio.free()


func _with_each_game(check: Callable):
	for path in _paths():
		await _load(path)
		await check.call()
		field.free()


func _paths() -> Array:
	var paths := []
	for release in DirAccess.get_directories_at(folder):
		for file in DirAccess.get_files_at(folder.path_join(release)):
			paths.append(folder.path_join(release).path_join(file))
	return paths


func _sample_of(path: String) -> String:
	return path.get_file().get_basename()


func _build(sample: String):
	field = Battlefield.new(self, sample)
	# Colliders are read by the end of their first frame.
	await physics_frames(2)


func _load(path: String):
	note = path.trim_prefix(folder + "/")
	report_progress(note)
	await _build(_sample_of(path))
	record = Records.read(path)
	groups = record.groups
	for part in record.states:
		assert_eq(field.parts()[part].load_state(record.states[part]), OK, note + ": " + part)


func _record(sample: String, path: String):
	await _build(sample)
	var battle := Battle.new(self, field)
	await battle.play()
	groups = battle.groups
	var states := {}
	for part in field.parts():
		states[part] = field.parts()[part].save_state()
	var asleep: int = Performance.get_custom_monitor("Shamble/Crowd agents asleep")
	assert_ge(asleep, groups.sleepers.size(), sample + ": sleepers")
	if field.grid:
		var raiders: Node = field.crowds.Raiders
		var least: float = Array(groups.raiders).map(raiders.get_agent_health).min()
		assert_true(least > 0.0 and least < raiders.kinds[0].health, sample + ": a fight is on")
	if test_record.failures.is_empty():
		Records.write(path, {states = states, groups = groups, readings = _read_everything()})
	field.free()


func _read_everything() -> Dictionary:
	var values := {}
	for crowd_name in field.crowds:
		var crowd: Node = field.crowds[crowd_name]
		var ids := Array(crowd.get_ids())
		# The manual promises no order of the ids, but that the positions are in the same one.
		for index in ids.size():
			values["%s %d in get_positions" % [crowd_name, ids[index]]] = (
				crowd.get_positions()[index]
			)
		ids.sort()
		values[crowd_name + " ids"] = ids
		values[crowd_name + " count"] = crowd.get_count()
		for id in ids + (Array(groups.dying) if crowd_name == "Army" else []):
			values["%s %d is_alive" % [crowd_name, id]] = crowd.is_alive(id)
			for getter in GETTERS:
				values["%s %d %s" % [crowd_name, id, getter]] = crowd.call(
					"get_agent_" + getter, id
				)
	if field.grid:
		values.merge(Records.describe_cells(field.grid))
		values.merge(_read_links())
	return values


## A script sees a link only in the paths that take it.
func _read_links() -> Dictionary:
	var finder := AStarAgent.new()
	finder.grid = field.grid
	var values := {}
	for link in Battle.LINKS:
		var ends: Array = link.slice(0, 2).map(field.cell_at)
		values["link %s" % [ends]] = finder.find_path(ends[0], ends[1]).size() == 2
		values["link %s backward" % [ends]] = finder.find_path(ends[1], ends[0]).size() == 2
	finder.free()
	return values


func _place(group: String) -> Vector2:
	return field.place_of(field.crowds.Army.get_agent_position(groups[group][0]))


## How far the farthest of a group's first `count` agents is from a place.
func _gap(group: String, place: Vector2, count := 100) -> float:
	var positions := Array(groups[group]).slice(0, count).map(field.crowds.Army.get_agent_position)
	return positions.map(func(it): return field.place_of(it).distance_to(place)).max()


## The ids in the last argument of each emission.
func _ids_in(emissions: Array) -> Array:
	return emissions.reduce(func(ids, emission): return ids + Array(emission[-1]), [])


## The tints of the extras that are drawn, from left to right.
func _drawn_tints() -> Array:
	var extras: Node = field.crowds.Extras
	var slots := range(extras.multimesh.visible_instance_count)
	slots.sort_custom(
		func(a, b): return Crowds.drawn_at(extras, a).x < Crowds.drawn_at(extras, b).x
	)
	return slots.map(func(slot): return _tint_of(Crowds.instance(extras, slot)))


func _tint_of(instance: PackedFloat32Array) -> Color:
	return Color(instance[-8], instance[-7], instance[-6])
