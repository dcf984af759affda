extends Node3D
## This piece calls back into the generator that is placing it.

var tile: Vector2i

@onready var town: RoadGenerator = get_node("../..")


func _ready():
	tile = town.world_to_tile_3d(global_position)
	generate_again()


func generate_again() -> Error:
	return town.generate()
