// Package version names this build.
package version

// Name is the server's name in MCP, in health checks and in User-Agent headers.
const Name = "foura-mcp"

// Number is the semantic version of this release.
const Number = "0.3.0"
