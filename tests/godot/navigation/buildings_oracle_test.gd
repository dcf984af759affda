extends TestCase
## Compares grids read from random houses with Godot's navigation mesh and with its physics.

const Buildings = preload("res://tests/harness/buildings.gd")
const Crowds = preload("../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")
const STOREYS = 3
const RADIUS = 0.4


## Returns a navigation map of the level, which the caller must free.
func bake(level: Node3D) -> RID:
	var settings := {cell_size = 0.1, cell_height = 0.1, agent_radius = RADIUS, agent_height = 1.8}
	var mesh: NavigationMesh = Shapes.with(NavigationMesh.new(), settings)
	mesh.agent_max_climb = 0.3
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	var geometry := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(mesh, geometry, level)
	NavigationServer3D.bake_from_source_geometry_data(mesh, geometry)
	var map := NavigationServer3D.map_create()
	NavigationServer3D.map_set_cell_size(map, mesh.cell_size)
	NavigationServer3D.map_set_cell_height(map, mesh.cell_height)
	NavigationServer3D.map_set_use_async_iterations(map, false)
	NavigationServer3D.map_set_active(map, true)
	var region: NavigationRegion3D = add(NavigationRegion3D.new(), level)
	NavigationServer3D.region_set_use_async_iterations(region.get_rid(), false)
	region.set_navigation_map(map)
	region.navigation_mesh = mesh
	await physics_frames(3)
	return map


func test_the_same_rooms_can_be_reached_as_on_a_navigation_mesh():
	var answers := []
	for scene in 12:
		var level: Node3D = add(Node3D.new())
		var house := Buildings.add_house(level, scene, STOREYS, 0.25)
		add(Shapes.with(NavGrid.new(), {colliders = level}), level)
		var agent: AStarAgent = add(AStarAgent.new(), add(Node3D.new(), level))
		var player: Node3D = add(Node3D.new(), level)
		var settings := {target = player, radius = RADIUS}
		var crowd: CrowdMultiMesh = Crowds.spaces(self)[0].crowd(settings, level)
		var map := await bake(level)
		var rooms := Buildings.rooms(STOREYS).map(house.to_global)
		for to in rooms:
			player.position = to
			var others := rooms.filter(func(room): return room != to)
			var ids := crowd.spawn_many(others)
			Crowds.run(crowd, 0.2)
			for index in others.size():
				var from: Vector3 = others[index]
				var path := NavigationServer3D.map_get_path(map, from, to, true)
				var is_reached := path[-1].distance_to(to) < 0.5
				var note := "scene %d, from %s to %s" % [scene, from, to]
				assert_eq(not agent.find_path_3d(from, to).is_empty(), is_reached, note)
				assert_eq(is_finite(crowd.get_agent_distance(ids[index])), is_reached, note)
				answers.append(is_reached)
			crowd.clear()
		level.free()
		NavigationServer3D.free_rid(map)
	assert_gt(mini(answers.count(true), answers.count(false)), 100)


## A shot is compared only if the physics gives the same answer when the line is moved by up to a
## cell.
func test_shots_are_stopped_by_what_stops_a_physics_ray():
	var answers := []
	for scene in 9:
		var cell: float = [0.25, 0.5, 1.0][floori(scene / 3.0)]
		var level: Node3D = add(Node3D.new())
		var house := Buildings.add_house(level, scene, STOREYS)
		add(Shapes.with(NavGrid.new(), {colliders = level, cell_size = cell}), level)
		var crowd: CrowdMultiMesh = Crowds.spaces(self)[0].crowd({radius = 0.05}, level)
		crowd.kinds = (
			[Shapes.with(CrowdKind.new(), {radius = 0.05, height = 1.8})] as Array[CrowdKind]
		)
		await physics_frames(2)
		seed(scene)
		for shot in 400:
			var feet := Vector3(randf_range(1, 15), 0, [-3.0, 2.0, 7.5].pick_random())
			feet.y = (randi() % STOREYS) * Buildings.STOREY * int(feet.z > 0)
			var to := house.to_global(feet + Vector3.UP * randf_range(1.0, 1.7))
			var from := to + Vector3(randf_range(-9, 9), randf_range(-1, 4), randf_range(-9, 9))
			var is_clear = is_clearly_free(from, to, cell)
			if is_clear != null:
				var id := crowd.spawn(house.to_global(feet))
				var note := (
					"scene %d, from %s to %s" % [scene, house.to_local(from), house.to_local(to)]
				)
				assert_eq(crowd.raycast(from, to).has("id"), is_clear, note)
				answers.append(is_clear)
				crowd.despawn(id)
		level.free()
	assert_gt(mini(answers.count(true), answers.count(false)), 200)


## Returns whether a physics ray passes, or null if that changes within `cell` to any side.
func is_clearly_free(from: Vector3, to: Vector3, cell: float) -> Variant:
	var space := get_viewport().world_3d.direct_space_state
	var passed := 0
	for index in 75:
		var offset := (
			Vector3(index % 5 - 2, (index % 3 - 1) * 0.2, floori(index / 15.0) - 2) * cell / 2
		)
		var ray := PhysicsRayQueryParameters3D.create(from + offset, to + offset)
		ray.hit_from_inside = true
		passed += int(space.intersect_ray(ray).is_empty())
	return {0: false, 75: true}.get(passed)
