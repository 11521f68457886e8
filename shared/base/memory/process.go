package memory

// ProcessSize is the Size that the Arena's Budget was made for. A child process has to fit within it too.
func (a *Arena) ProcessSize() Size {
	if a == nil {
		return defaultSize
	}
	return Size(4 * a.budget.limit)
}
