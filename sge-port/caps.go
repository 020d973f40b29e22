package sge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"muster/racks"
)

// Only the first rule that matches counts in a resource quota, so the two kinds of cap need one each.
const (
	projectQuota = "muster_projects"
	userQuota    = "muster_users"
	eachUserRule = "each_user"
)

var quotaKind = kind{noun: "quota", list: "-srqsl", show: "-srqs", delete: "-drqs", blank: parseObject("name -\ndescription NONE\nenabled TRUE")}

// caps gives the rules of each quota, by their names.
func caps(site *racks.Site) map[string]map[string]string {
	rules := map[string]map[string]string{projectQuota: {}, userQuota: {}}
	for name, project := range site.Projects {
		if project.MaxSlots > 0 {
			rules[projectQuota][name] = fmt.Sprintf("projects %s to slots=%d", name, project.MaxSlots)
		}
	}
	if slots := site.Scheduler.MaxUserSlots; slots > 0 {
		rules[userQuota][eachUserRule] = fmt.Sprintf("users {*} to slots=%d", slots)
	}
	return rules
}

func (s *syncer) setCaps(ctx context.Context, _ map[string][]string) error {
	rules := caps(s.site)
	return errors.Join(s.setRules(ctx, projectQuota, rules[projectQuota]), s.setRules(ctx, userQuota, rules[userQuota]))
}

// setRules changes just the rules that the site has changed. New ones go last, so that the admin's exceptions win.
func (s *syncer) setRules(ctx context.Context, name string, rules map[string]string) error {
	changed := s.differences("quota:"+name, rules)
	if len(changed) == 0 {
		return nil
	}
	present, err := s.names(ctx, quotaKind)
	if err != nil {
		return err
	}
	quota, option := quotaKind.blank.with("name", name), "-Arqs"
	if present[name] {
		live, err := s.dump(ctx, quotaKind, []string{name})
		if err != nil {
			return err
		}
		quota, option = live[name], "-Mrqs"
	}
	for _, rule := range changed {
		quota = withRule(quota, rule, rules[rule])
	}
	if quota.get("limit") != "" {
		err = s.change(ctx, "set the caps in "+name+": "+abridge(changed), upload{option, name, "{\n" + quota.String() + "}\n"})
	} else if present[name] {
		err = s.remove(ctx, quotaKind, name)
	}
	if err == nil {
		s.recordAll("quota:"+name, rules)
	}
	return err
}

// withRule sets the rule of that name, or with no text deletes it.
func withRule(quota object, name, text string) object {
	prefix := "name " + name + " "
	isRule := func(line attribute) bool { return line.name == "limit" && strings.HasPrefix(line.value, prefix) }
	switch i := slices.IndexFunc(quota, isRule); {
	case text == "":
		return slices.DeleteFunc(quota, isRule)
	case i < 0:
		return append(quota, attribute{"limit", prefix + text})
	default:
		quota[i].value = prefix + text
		return quota
	}
}
