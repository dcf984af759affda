@tool
extends Logger
## Collects the errors and warnings that the engine logs, from any thread.

var _mutex := Mutex.new()
var _errors: Array[String] = []
var _faults: Array[String] = []


## Returns the errors and warnings since the last call. A test may expect these.
func take_errors() -> Array[String]:
	return _take(_errors)


## Returns the script errors and panics since the last call. These always fail a test.
func take_faults() -> Array[String]:
	return _take(_faults)


func _log_error(_function, _file, _line, code, rationale, _notify, type, _backtraces) -> void:
	var text: String = rationale if rationale else code
	var is_fault: bool = type == ERROR_TYPE_SCRIPT or "[panic" in text
	_mutex.lock()
	(_faults if is_fault else _errors).append(text)
	_mutex.unlock()


func _take(texts: Array[String]) -> Array[String]:
	_mutex.lock()
	var taken := texts.duplicate()
	texts.clear()
	_mutex.unlock()
	return taken
