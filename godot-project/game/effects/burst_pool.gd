class_name BurstPool
extends Node3D
## Keeps a fixed number of copies of one effect, and always reuses the oldest.

@export var scene: PackedScene
@export_range(1, 64) var size: int = 4

var _next: int = 0


func _ready() -> void:
	for index: int in size:
		add_child(scene.instantiate())


func play(at: Vector3) -> void:
	var burst: Burst = get_child(_next)
	_next = (_next + 1) % size
	burst.global_position = at
	burst.play()
