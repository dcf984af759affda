class_name Coin
extends Area3D
## Spins above the road until the player touches it.

signal collected

@onready var _disc: Node3D = $Disc


func _physics_process(delta: float) -> void:
	_disc.rotate_y(3.0 * delta)


func _on_body_entered(_player: Node3D) -> void:
	collected.emit()
	queue_free()
