package power

import (
	"context"
	"errors"
	"fmt"

	"github.com/stmcginnis/gofish/schemas"
)

var errNoLight = errors.New("it has none")

func (r *redfish) identify(ctx context.Context, light State) error {
	if err := r.load(ctx); err != nil {
		return err
	}
	err := r.setLight(ctx, r.path, r.system, light)
	if links := r.system.Links.Chassis.ToStrings(); len(links) > 0 && (errors.Is(err, errNoLight) || isUnsupported(err)) {
		var chassis *resource
		if chassis, err = get[resource](ctx, r, links[0]); err == nil {
			err = r.setLight(ctx, links[0], chassis, light)
		}
	}
	if err != nil {
		return fmt.Errorf("the Redfish BMC did not switch the identify light: %w", err)
	}
	return nil
}

// setLight tries today's property and then the one that it replaced, which BMCs can either blink or keep lit.
func (r *redfish) setLight(ctx context.Context, path string, holder *resource, light State) error {
	type change struct {
		LocationIndicatorActive *bool                `json:",omitempty"`
		IndicatorLED            schemas.IndicatorLED `json:",omitempty"`
	}
	var changes []change
	if holder.LocationIndicatorActive != nil {
		changes = append(changes, change{LocationIndicatorActive: new(light == On)})
	}
	if holder.IndicatorLED != "" && light == On {
		changes = append(changes, change{IndicatorLED: schemas.BlinkingIndicatorLED}, change{IndicatorLED: schemas.LitIndicatorLED})
	} else if holder.IndicatorLED != "" {
		changes = append(changes, change{IndicatorLED: schemas.OffIndicatorLED})
	}
	err := errNoLight
	for _, change := range changes {
		if err = r.patch(ctx, path, holder.GetETag(), change); isUnsupported(err) {
			continue
		} else if err != nil {
			return err
		}
		return r.readBack(ctx, path, func(now *resource) error {
			shines := now.IndicatorLED == schemas.BlinkingIndicatorLED || now.IndicatorLED == schemas.LitIndicatorLED
			if change.LocationIndicatorActive != nil {
				shines = now.LocationIndicatorActive != nil && *now.LocationIndicatorActive
			}
			if shines != (light == On) {
				return fmt.Errorf("it took the order, but the light is not %s", light)
			}
			return nil
		})
	}
	return err
}
