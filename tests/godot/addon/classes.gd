@tool
## The extension's classes and their members, from ClassDB, so that none can be forgotten.

const LEVEL = """
	#########
	#.......#
	#.###.#.#
	#.......#
	#########
	"""
## Whichever of these a class has, they fit it to the level.
const SETTINGS = {"text": LEVEL, "initial_count": 8, "radius": 0.25, "target_radius": 0.25}
const NOT_A_VALUE = PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY


static func names() -> Array:
	var types := Array(ClassDB.get_class_list()).filter(
		func(type): return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
	)
	types.sort()
	return types


## The classes that a user can add to a scene.
static func node_names() -> Array:
	return names().filter(
		func(type): return ClassDB.is_parent_class(type, "Node") and ClassDB.can_instantiate(type)
	)


static func properties(type: String) -> Array:
	var entries := ClassDB.class_get_property_list(type, true)
	return entries.filter(func(property): return not property.usage & NOT_A_VALUE)


## The methods, without those that get and set properties.
static func methods(type: String) -> Array:
	var accessors := []
	for property in properties(type):
		accessors.append(str(ClassDB.class_get_property_getter(type, property.name)))
		accessors.append(str(ClassDB.class_get_property_setter(type, property.name)))
	var entries := ClassDB.class_get_method_list(type, true)
	return entries.filter(func(method): return not method.name in accessors)


## A scene, outside the tree, with a grid, a target, and a working node of each type at
## "TYPEHolder/TYPE".
static func scene(types: Array, in_2d := false) -> Node:
	var root := _spatial(in_2d, "Root", Vector2.ZERO)
	var grid := NavGrid.new()
	grid.text = LEVEL
	grid.name = "Grid"
	var target := _spatial(in_2d, "Target", Vector2(7.5, 3.5))
	root.add_child(grid)
	root.add_child(target)
	for type in types:
		var holder := _spatial(in_2d, type + "Holder", Vector2(1.5, 1.5))
		var node: Node = ClassDB.instantiate(type)
		node.name = type
		var settings := SETTINGS.merged({"grid": grid, "target": target})
		for property in settings:
			node.set(property, settings[property])
		holder.add_child(node)
		root.add_child(holder)
		holder.owner = root
		node.owner = root
	grid.owner = root
	target.owner = root
	return root


static func node_in(root: Node, type: String) -> Node:
	return root.get_node("%sHolder/%s" % [type, type])


static func _spatial(in_2d: bool, node_name: String, at: Vector2) -> Node:
	var node: Node = Node2D.new() if in_2d else Node3D.new()
	node.name = node_name
	if in_2d:
		node.position = at
	else:
		node.position = Vector3(at.x, 0, at.y)
	return node
