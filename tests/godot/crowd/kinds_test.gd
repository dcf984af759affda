extends TestCase
## Kinds, and what a script reads and changes of living agents, in 3D and in 2D.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")


func test_a_kind_has_the_defaults_of_its_node() -> void:
	for pair in [["CrowdKind", "CrowdMultiMesh"], ["CrowdKind2D", "CrowdMultiMesh2D"]]:
		for property in Crowds.KIND_PROPERTIES:
			var defaults: Array = pair.map(ClassDB.class_get_property_default_value.bind(property))
			assert_eq(defaults[0], defaults[1], property)


func test_every_spawn_takes_a_kind() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd()
		crowd.kinds = [space.kind(), space.kind({"radius": 2.0, "health": 9.0, "tint": Color.RED})]
		var ids: PackedInt64Array = crowd.spawn_many([space.at(9, 0)], 1)
		ids += crowd.spawn_in_area(2, space.area(20, 20, 30, 30), 0.0, 1)
		ids.append(crowd.spawn(space.at(-9, 0), 1))
		for id in ids:
			assert_eq(crowd.get_agent_kind(id), 1)
			assert_eq(crowd.get_agent_radius(id), 2.0 * space.unit)
			assert_eq(crowd.get_agent_health(id), 9.0)
		assert_eq(crowd.get_agent_kind(crowd.spawn(space.at(0, 0))), 0)


func test_a_kind_that_is_not_there_is_one_error() -> void:
	var space = Crowds.spaces(self)[0]
	var crowd = space.crowd()
	assert_eq(crowd.spawn(Vector3.ZERO, 1), -1)
	assert_error("CrowdMultiMesh.spawn", "kind 1 must be from 0 to 0")
	crowd.kinds = [space.kind(), null]
	assert_eq(crowd.spawn_many([Vector3.ZERO], -1), [])
	assert_error("CrowdMultiMesh.spawn_many", "kind -1 must be from 0 to 1")
	assert_eq(crowd.spawn_in_area(3, space.area(0, 0, 9, 9), 0.0, 1), [])
	assert_error("CrowdMultiMesh.spawn_in_area", "kind 1 is an empty slot")
	crowd.kinds = [CrowdKind2D.new()]
	assert_error("CrowdMultiMesh.kinds", "is not a CrowdKind")
	assert_eq([crowd.kinds.size(), crowd.get_count()], [2, 0])
	await process_frames(2)
	assert_error("A slot of Kinds is empty")


func test_an_edit_of_a_kind_reaches_the_attack_of_the_living_and_not_their_body() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"target": space.marker(0, 0)})
		crowd.kinds.append(space.kind({"speed": 0.0}))
		var id: int = crowd.spawn(space.at(5, 0))
		var attacks := watch(crowd.agents_attacked)
		Crowds.run(crowd, 2.0)
		assert_eq([attacks.size(), crowd.get_agent_state(id)], [0, crowd.STATE_CHASING])
		crowd.kinds[0].attack_range = 5.0 * space.unit
		crowd.kinds[0].attack_interval = 0.25
		crowd.kinds[0].speed = 100.0
		Crowds.run(crowd, 2.0)
		assert_eq([attacks.size(), crowd.get_agent_state(id)], [8, crowd.STATE_ATTACKING])
		assert_eq(crowd.get_agent_position(id), space.at(5, 0))


func test_loot_by_kind_works_from_agents_died() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"target": space.marker(50, 0), "update_mode": 0})
		crowd.kinds = [space.kind(), space.kind({"radius": 1.0})]
		var id: int = crowd.spawn(space.at(0, 0), 1)
		await physics_frames(60)
		var facts := func():
			var getters := ["kind", "position", "radius", "velocity"]
			return getters.map(func(what): return crowd.call("get_agent_" + what, id))
		var alive: Array = facts.call()
		var heard := []
		var respawn := func(_ids, positions):
			crowd.spawn_many(positions)
			heard.append(facts.call())
		crowd.agents_died.connect(respawn)
		crowd.agents_died.connect(func(_ids, _positions): heard.append(facts.call()))
		crowd.damage(id, 1.0)
		assert_eq(facts.call(), alive)
		assert_eq([crowd.is_alive(id), crowd.get_agent_state(id)], [false, crowd.STATE_DEAD])
		await physics_frames(2)
		assert_eq(heard, [alive, alive])
		assert_eq(facts.call(), [-1, space.at(0, 0), 0.0, space.at(0, 0)])


func test_agents_are_moved_healed_slowed_and_tinted() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({"target": space.marker(100, 0), "culling_enabled": false})
		var id: int = crowd.spawn(space.at(0, 0))
		Crowds.run(crowd, 1.0)
		assert_near(crowd.get_agent_velocity(id), space.at(3, 0), 0.01 * space.unit)
		crowd.set_agent_position(id, space.at(60, 0))
		crowd.set_agent_health(id, 7.0)
		crowd.set_agents_speed_scale([id, -1], 0.5, 1.0)
		crowd.set_agents_tint([id], Color.BLUE, 1.0)
		assert_near(crowd.get_agent_distance(id), 40 * space.unit, 0.01)
		Crowds.run(crowd, 0.9)
		assert_near(crowd.get_agent_position(id), space.at(61.35, 0), 0.02 * space.unit)
		assert_eq(Crowds.instance(crowd, 0).slice(-8, -4), [0.0, 0.0, 1.0, 1.0])
		Crowds.run(crowd, 0.2)
		assert_near(crowd.get_agent_velocity(id), space.at(3, 0), 0.01 * space.unit)
		assert_eq(Crowds.instance(crowd, 0).slice(-8, -4), [1.0, 1.0, 1.0, 1.0])
		assert_eq(crowd.get_agent_health(id), 7.0)


func test_many_rays_a_cone_and_a_slide() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd()
		var ids = crowd.spawn_many([space.at(5, 0), space.at(0, 5), space.at(9, 0)])
		var zero = space.at(0, 0)
		var ends := [space.at(20, 0), space.at(-20, 0), space.at(0, 20)]
		assert_eq(crowd.raycast_many([zero, zero, zero], ends), [ids[0], -1, ids[1]])
		assert_eq(crowd.raycast_many([zero], ends), [])
		assert_error(".raycast_many", "from has 1 points and to has 3")
		assert_eq(crowd.query_cone(zero, space.at(2, 0), PI / 4, 6.0 * space.unit), [ids[0]])
		assert_eq(crowd.query_cone(zero, space.at(2, 0), PI / 2, 6.0 * space.unit).size(), 2)
		assert_eq(crowd.slide_motion(zero, 0.5 * space.unit, space.at(7, 0)), space.at(4, 0))
	var falling = add(Crowds.manual(CrowdMultiMesh.new()))
	assert_eq(falling.slide_motion(Vector3.ZERO, 0.5, Vector3(1, -2, 0)), Vector3(1, -2, 0))


func test_kinds_are_saved_with_the_scene_and_hide_the_properties_that_they_replace() -> void:
	var space = Crowds.spaces(self)[0]
	var crowd = space.crowd({"kinds": [space.kind({"speed": 7.0})]})
	var is_shown := func(property): return property.usage & PROPERTY_USAGE_EDITOR != 0
	var shown: Array = crowd.get_property_list().filter(is_shown).map(func(it): return it.name)
	assert_true("kinds" in shown and not "speed" in shown)
	var scene := PackedScene.new()
	scene.pack(crowd)
	ResourceSaver.save(scene, "user://kinds.tscn")
	var loaded = auto_free(load("user://kinds.tscn").instantiate())
	assert_eq(loaded.kinds[0].speed, 7.0)
	assert_eq(loaded.kinds.get_typed_class_name(), &"CrowdKind")
