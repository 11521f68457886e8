// Package secrets is the operator's side of the settings in SSM: the FourA key and the client tokens.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"foura-mcp/shared/config"
)

// maxValueBytes is the most that a standard parameter holds.
const maxValueBytes = 4096

// A Store is the parameters of one deployment.
type Store struct {
	SSM    *ssm.Client
	Prefix string
}

// Region is where the parameters are.
func (s Store) Region() string { return s.SSM.Options().Region }

// Where names a parameter for the operator, who may have picked the wrong stage or region.
func (s Store) Where(setting config.Setting) string {
	return setting.Under(s.Prefix) + " in " + s.Region()
}

// get returns "" for a parameter that does not exist, since SSM holds no empty value.
func (s Store) get(ctx context.Context, setting config.Setting) (string, error) {
	out, err := s.SSM.GetParameters(ctx, &ssm.GetParametersInput{Names: []string{setting.Under(s.Prefix)}, WithDecryption: new(true)})
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", s.Where(setting), err)
	}
	if len(out.Parameters) == 0 {
		return "", nil
	}
	return aws.ToString(out.Parameters[0].Value), nil
}

// Put stores a value unchecked. Set is for those that the server reads.
func (s Store) Put(ctx context.Context, setting config.Setting, value string) error {
	_, err := s.SSM.PutParameter(ctx, &ssm.PutParameterInput{
		Name: new(setting.Under(s.Prefix)), Value: &value, Type: types.ParameterTypeSecureString, Overwrite: new(true)})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", s.Where(setting), err)
	}
	return nil
}

// Has reports whether a parameter exists.
func (s Store) Has(ctx context.Context, setting config.Setting) (bool, error) {
	value, err := s.get(ctx, setting)
	return value != "", err
}

// ErrEmpty is Set's answer to empty text.
var ErrEmpty = errors.New("no key was given")

// Set stores a setting in place of any earlier value, unless the server would refuse it.
func (s Store) Set(ctx context.Context, setting config.Setting, text string) error {
	value := config.Trim(text)
	switch err := setting.Check(value); {
	case err != nil:
		return err
	case value == "":
		return ErrEmpty
	case len(value) > maxValueBytes:
		return fmt.Errorf("this is %d bytes long, which is too long for an SSM parameter", len(value))
	}
	return s.Put(ctx, setting, value)
}

// Delete deletes one parameter, and reports whether it existed.
func (s Store) Delete(ctx context.Context, setting config.Setting) (existed bool, err error) {
	out, err := s.SSM.DeleteParameters(ctx, &ssm.DeleteParametersInput{Names: []string{setting.Under(s.Prefix)}})
	if err != nil {
		return false, fmt.Errorf("cannot delete %s: %w", s.Where(setting), err)
	}
	return len(out.DeletedParameters) > 0, nil
}

// Host returns the Function URL's host, which the stack puts first in its allowlist, or "" if there is no stack.
func (s Store) Host(ctx context.Context) (string, error) {
	value, err := s.get(ctx, config.AllowedHosts)
	if hosts := config.SplitList(value); len(hosts) > 0 {
		return hosts[0], nil
	}
	return "", err
}

// DeleteAll deletes every parameter that the server reads, and returns the names of those that existed.
func (s Store) DeleteAll(ctx context.Context) ([]string, error) {
	var names []string
	for _, setting := range config.AllSettings {
		names = append(names, setting.Under(s.Prefix))
	}
	out, err := s.SSM.DeleteParameters(ctx, &ssm.DeleteParametersInput{Names: names})
	if err != nil {
		return nil, fmt.Errorf("cannot delete the parameters under %s in %s: %w", s.Prefix, s.Region(), err)
	}
	return out.DeletedParameters, nil
}

// SignIn returns a stack's SignIn and SignInIssuer, which its template publishes for the commands.
// Both are empty for a stack of release 0.2.0.
func (s Store) SignIn(ctx context.Context) (mode, issuer string, err error) {
	value, err := s.get(ctx, config.Setting{Parameter: "sign-in"})
	mode, issuer, _ = strings.Cut(value, ",")
	return mode, issuer, err
}
